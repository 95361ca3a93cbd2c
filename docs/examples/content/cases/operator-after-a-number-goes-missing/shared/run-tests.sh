# Stable Rust writes no report, so this turns what its test programs print into TAP.
for file in tests/*.rs held-out/*.rs; do
  [ -f "$file" ] || continue
  rustc --edition 2021 --test "$file" -o test-program || exit
  ./test-program --test-threads 1 | awk '
    /^running [0-9]+ test/ { print "1.." $2 }
    /^test .* \.\.\. (ok|FAILED)$/ { names[++count] = $2; passed[$2] = ($4 == "ok") }
    /^---- .* stdout ----$/ { failing = $2; next }
    /^failures:$/ { failing = "" }
    failing && NF && !/^note: / { sub(/^thread .* panicked/, "panicked"); said[failing] = said[failing] "#   " $0 "\n" }
    END { for (i = 1; i <= count; i++) printf "%sok - %s\n%s", passed[names[i]] ? "" : "not ", names[i], said[names[i]] }
  ' >>"$REPORT"
done
