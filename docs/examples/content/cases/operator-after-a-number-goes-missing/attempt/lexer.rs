pub fn tokens(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut chars = text.chars();
    while let Some(first) = chars.next() {
        let mut token = first.to_string();
        let mut stop = None;
        if first.is_ascii_alphanumeric() {
            token.extend(chars.by_ref().take_while(|&c| {
                stop = Some(c).filter(|&c| !same_run(first, c));
                stop.is_none()
            }));
        }
        if !first.is_whitespace() {
            found.push(token);
        }
        found.extend(stop.filter(|c| !c.is_whitespace()).map(String::from));
    }
    found
}

fn same_run(first: char, next: char) -> bool {
    (first.is_ascii_digit() && next.is_ascii_digit())
        || (first.is_ascii_alphabetic() && next.is_ascii_alphabetic())
}
