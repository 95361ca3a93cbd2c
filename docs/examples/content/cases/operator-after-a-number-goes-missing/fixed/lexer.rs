pub fn tokens(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut chars = text.chars().peekable();
    while let Some(first) = chars.next() {
        let mut token = first.to_string();
        while let Some(next) = chars.next_if(|&c| same_run(first, c)) {
            token.push(next);
        }
        if !first.is_whitespace() {
            found.push(token);
        }
    }
    found
}

fn same_run(first: char, next: char) -> bool {
    (first.is_ascii_digit() && next.is_ascii_digit())
        || (first.is_ascii_alphabetic() && next.is_ascii_alphabetic())
}
