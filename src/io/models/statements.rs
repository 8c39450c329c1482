//! The line syntax that OBJ and MTL files share.

/// A keyword and the rest of its line.
pub(super) struct Statement {
    pub line: usize,
    /// In lower case.
    pub keyword: String,
    pub rest: String,
}

/// The statements of a file, with continued lines joined and comments dropped.
pub(super) fn statements(text: &str) -> impl Iterator<Item = Statement> {
    let ending: char = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines = (1..).zip(text.split(ending).map(str::trim)).filter(|(_, line)| !line.starts_with('#'));
    std::iter::from_fn(move || {
        let (line, start) = lines.find(|(_, line)| !line.is_empty())?;
        let (keyword, rest) = start.split_once(char::is_whitespace).unwrap_or((start, ""));
        let (keyword, mut rest) = (keyword.to_lowercase(), rest.to_owned());
        let mut checked: usize = 0;
        // A backslash at the end of a comment continues nothing.
        while rest.ends_with('\\') && comment_in(&keyword, &rest[checked..]).is_none() {
            rest.pop();
            checked = rest.len();
            rest.extend([" ", lines.next().map_or("", |(_, more)| more)]);
        }
        rest.truncate(comment_in(&keyword, &rest).unwrap_or(rest.len()));
        Some(Statement { line, keyword, rest: rest.trim().to_owned() })
    })
}

/// Where a comment starts in the text after a keyword.
fn comment_in(keyword: &str, text: &str) -> Option<usize> {
    if !["v", "vt", "vn", "f", "s"].contains(&keyword) {
        // Blender and 3ds Max write names like "Material #25", so after a name only a lone # starts a comment.
        return text.find(" # ");
    }
    // Old Windows programs print NaN as 1.#QNAN or -1.#IND.
    text.match_indices('#').map(|(start, _)| start).find(|&start| !text[..start].ends_with("1."))
}

pub(super) fn finite(word: &str) -> Option<f64> {
    word.parse().ok().filter(|value: &f64| value.is_finite())
}
