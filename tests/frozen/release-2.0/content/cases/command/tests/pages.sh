. ./pages.sh
check() { if [ "$3" = "$4" ]; then echo "ok $1 - $2"; else echo "not ok $1 - $2"; fi; }
echo 1..2
check 1 "one over" "$(pages 11 10)" 2
check 2 "exactly full" "$(pages 10 10)" 1
