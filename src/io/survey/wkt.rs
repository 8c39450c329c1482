//! Parses well-known text into a tree. WKT 1, Esri's dialect and WKT 2 share this grammar.

use crate::limits;

/// `KEYWORD[value, value, CHILD[...]]`.
#[derive(Default)]
pub(super) struct Node {
    keyword: String,
    values: Vec<String>,
    children: Vec<Node>,
}

impl Node {
    /// Returns a root without a keyword, whose children are the text's top-level nodes. `None` if the brackets do not
    /// match.
    pub fn parse(text: &str) -> Option<Self> {
        let (mut open, mut word, mut is_quoted) = (vec![Self::default()], String::new(), false);
        for letter in text.chars() {
            match letter {
                '"' => is_quoted = !is_quoted,
                '[' | '(' if !is_quoted => {
                    (open.len() < limits::METADATA_DEPTH).then_some(())?;
                    open.push(Self { keyword: plain(&std::mem::take(&mut word)), ..Self::default() });
                }
                ',' | ']' | ')' if !is_quoted => {
                    open.last_mut()?.values.push(std::mem::take(&mut word));
                    if letter != ',' {
                        let closed: Self = open.pop()?;
                        open.last_mut()?.children.push(closed);
                    }
                }
                _ => word.push(letter),
            }
        }
        open.pop().filter(|_| open.is_empty())
    }

    /// The children that have one of these keywords, which are in lower case and without underscores.
    pub fn children(&self, keywords: &[&str]) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| keywords.contains(&child.keyword.as_str()))
    }

    /// The first descendant with one of these keywords.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.find_where(&|node| keywords.contains(&node.keyword.as_str()))
    }

    pub fn find_where(&self, wanted: &dyn Fn(&Self) -> bool) -> Option<&Self> {
        self.children.iter().find_map(|child| if wanted(child) { Some(child) } else { child.find_where(wanted) })
    }

    /// A value in lower case, with only its letters and digits. It is empty if there is none.
    pub fn word(&self, index: usize) -> String {
        self.values.get(index).map_or(String::new(), |value| plain(value))
    }

    pub fn number(&self, index: usize) -> Option<f64> {
        self.values.get(index)?.trim().parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Whether it is a unit, whose second value is then its size in metres or radians.
    pub fn is_unit(&self) -> bool {
        self.keyword.ends_with("unit")
    }

    /// The size of its own unit.
    pub fn unit(&self) -> Option<f64> {
        self.children.iter().find(|child| child.is_unit())?.number(1).filter(|size| *size > 0.0)
    }
}

/// In lower case, with only its letters and digits.
pub(super) fn plain(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).map(|letter| letter.to_ascii_lowercase()).collect()
}
