#[path = "../lexer.rs"]
mod lexer;
use lexer::tokens;

#[test]
fn only_white_space() {
    assert!(tokens(" \t").is_empty());
}

#[test]
fn spaces_between_all_tokens() {
    assert_eq!(tokens("12 + 3"), ["12", "+", "3"]);
}

#[test]
fn number_at_the_end() {
    assert_eq!(tokens("-40"), ["-", "40"]);
}

#[test]
fn two_symbols_in_a_row() {
    assert_eq!(tokens("<="), ["<", "="]);
}

#[test]
fn operator_right_after_a_number() {
    assert_eq!(tokens("12+3"), ["12", "+", "3"]);
}

#[test]
fn bracket_right_after_a_word() {
    assert_eq!(tokens("sin(x)"), ["sin", "(", "x", ")"]);
}

#[test]
fn word_right_after_a_number() {
    assert_eq!(tokens("25km"), ["25", "km"]);
}
