//! An item's versions in its read-only view, and what bringing one back would do.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    comparison::{ChangeEffect, Comparer, Comparison},
    guard::SignedIn,
};
use crate::{
    knowledge::{
        Item, ProjectAccess,
        history::{self, ItemVersion},
    },
    store::Conn,
    time::clock::Timestamp,
    wording::locale::{self, Arg, Msg},
};

/// One row of an item's history.
pub fn row(
    signed: &SignedIn,
    access: &ProjectAccess,
    version: &ItemVersion,
    now: Timestamp,
) -> Value {
    let is_acceptance = version.applied == Some(version.version);
    let can_revert = is_acceptance && version.is_reverted == Some(false) && access.may_edit();
    let source = version
        .proposal_id
        .map(|id| msg!("web-kb-by-proposal", id = id, is_revert = !is_acceptance));
    let reverts = version.proposal_id.filter(|_| can_revert);
    let revert_label = reverts.map(|id| msg!("web-kb-revert", id = id, is_done = false));
    json!({
        "number": version.version,
        "author": version.author,
        "when": signed.say(locale::moment(version.created_at, now, signed.person().zone)),
        "what": signed.say(msg!("as-is", text = describe(version))),
        "source": source.map(|source| signed.say(source)),
        "reverts": reverts,
        "revert_label": revert_label.map(|label| signed.say(label)),
    })
}

/// How the item as it is would change if this version were brought back.
pub async fn compare_restored(
    conn: &mut Conn,
    access: &ProjectAccess,
    item: &Item,
    version: i64,
) -> Result<Comparison> {
    let restored = history::as_restored(conn, access, item.id, version).await?;
    let written = BTreeMap::from([(item.id, restored)]);
    Comparer::new(access, &written)
        .compare_planned(conn, item.id, Some(&item.doc), &written[&item.id])
        .await
}

/// What a version did, in a word or two for each thing.
fn describe(version: &ItemVersion) -> Vec<Msg> {
    let after = &*version.doc;
    let word = |what: &str| msg!("web-kb-version", what = Arg::Raw(what.into()));
    let Some(before) = version.previous.as_deref() else {
        return vec![word("new")];
    };
    let effect = ChangeEffect::of(Some(before), after);
    let aspects = [
        (effect.as_str(), effect != ChangeEffect::Changed),
        ("text", before.content != after.content),
        ("title", before.title != after.title),
        ("parent", before.parent != after.parent),
        ("tags", before.tags != after.tags),
        ("status", before.status != after.status),
    ];
    let words: Vec<Msg> = aspects
        .into_iter()
        .filter(|(_, differs)| *differs)
        .map(|(what, _)| word(what))
        .collect();
    if words.is_empty() {
        vec![word("other")]
    } else {
        words
    }
}
