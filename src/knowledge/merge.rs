//! What a change comes to against the item as it is now. Nobody's edit is silently overwritten.

use similar::TextMerge;

use super::Doc;

text_enum! { pub enum Stale {
    /// Someone has changed the same lines, or the same field.
    Overlap,
    /// The item is in the bin.
    Gone,
    /// What was to be deleted has been changed.
    Changed,
    /// Its parent is gone or has come to stand under it, or pages have come to stand under what was to be deleted.
    Tree,
} }

#[derive(Clone, Debug, PartialEq)]
pub enum Resolved {
    Clean(Doc),
    /// It holds someone else's later edits too.
    Merged(Doc),
    Stale(Stale),
}

fn field<T: PartialEq + Clone>(base: &T, ours: &T, theirs: &T) -> Option<T> {
    if ours == base { Some(theirs.clone()) } else { (theirs == base || theirs == ours).then(|| ours.clone()) }
}

fn lines(base: &str, ours: &str, theirs: &str) -> Option<String> {
    let [base, ours, theirs] = [base, ours, theirs].map(|text| format!("{text}\n"));
    let (merge, mut merged) = (TextMerge::from_lines(&base, &ours, &theirs), Vec::new());
    merge.to_writer(&mut merged).ok().filter(|()| !merge.is_conflicted())?;
    Some(String::from_utf8(merged).ok()?.trim_end().into())
}

/// What a change can keep on top of the item as it is.
pub(super) struct Merge {
    pub doc: Doc,
    pub has_text: bool,
    is_whole: bool,
}

pub(super) fn merge(base: &Doc, ours: &Doc, theirs: &Doc) -> Merge {
    let content = field(&base.content, &ours.content, &theirs.content)
        .or_else(|| lines(&base.content, &ours.content, &theirs.content));
    let (has_text, mut doc) = (content.is_some(), theirs.clone());
    macro_rules! merged {
        ($($name:ident),*) => { [$(field(&base.$name, &ours.$name, &theirs.$name).map(|value| doc.$name = value).is_some()),*] };
    }
    let is_whole = !merged!(title, parent, tags, status, note, extra).contains(&false) && has_text;
    doc.content = content.unwrap_or(doc.content);
    Merge { doc, has_text, is_whole }
}

impl Resolved {
    /// `base` is what the change started from, and `None` for something new.
    pub fn of(base: Option<&Doc>, ours: &Doc, current: Option<&Doc>) -> Resolved {
        let Some((base, theirs)) = base.zip(current).filter(|(base, theirs)| base != theirs) else {
            return Resolved::Clean(ours.clone());
        };
        if theirs.deleted != base.deleted {
            return Resolved::Stale(Stale::Gone);
        } else if ours.deleted && !base.deleted && theirs.content != base.content {
            return Resolved::Stale(Stale::Changed);
        }
        match merge(base, ours, theirs) {
            Merge { is_whole: true, doc, .. } => Resolved::Merged(Doc { deleted: ours.deleted, ..doc }),
            _ => Resolved::Stale(Stale::Overlap),
        }
    }

    pub fn doc(&self) -> Option<&Doc> {
        match self {
            Resolved::Clean(doc) | Resolved::Merged(doc) => Some(doc),
            Resolved::Stale(_) => None,
        }
    }
}
