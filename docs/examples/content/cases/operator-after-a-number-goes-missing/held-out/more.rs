#[path = "../lexer.rs"]
mod lexer;
use lexer::tokens;

#[test]
fn number_right_after_a_word() {
    assert_eq!(tokens("log10"), ["log", "10"]);
}

#[test]
fn symbol_of_several_bytes() {
    assert_eq!(tokens("2×3"), ["2", "×", "3"]);
}
