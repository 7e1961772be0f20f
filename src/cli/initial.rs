//! The value of `--initial`.

/// Places with their tokens.
#[derive(Clone)]
pub struct Initial(pub Vec<(String, u64)>);

/// Reads `p,q=2,"any, name"=0`. Within quotes, a backslash takes the next character as it is.
pub fn parse(mut text: &str) -> Result<Initial, &'static str> {
    let mut marking = Vec::new();
    loop {
        let (name, rest) = name(text.trim_start())?;
        let (count, more) = rest.split_once(',').map_or((rest, None), |(count, more)| (count, Some(more)));
        let tokens = match count.trim() {
            "" => Some(1),
            count => count.strip_prefix('=').and_then(|count| count.trim().parse().ok()),
        };
        marking.push((name, tokens.ok_or("expected PLACE or PLACE=N, with a whole number N")?));
        let Some(more) = more else { return Ok(Initial(marking)) };
        text = more;
    }
}

/// The name that `text` starts with, and the rest.
fn name(text: &str) -> Result<(String, &str), &'static str> {
    let Some(quoted) = text.strip_prefix('"') else {
        let (name, rest) = text.split_at(text.find(['=', ',']).unwrap_or(text.len()));
        return if name.is_empty() { Err("expected a place") } else { Ok((name.trim_end().into(), rest)) };
    };
    let (mut name, mut characters) = (String::new(), quoted.chars());
    loop {
        match characters.next().ok_or("the quotes are not closed")? {
            '"' => return Ok((name, characters.as_str())),
            '\\' => name.extend(characters.next()),
            character => name.push(character),
        }
    }
}
