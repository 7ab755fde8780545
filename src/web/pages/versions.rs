//! An item's versions in its read-only view, and what bringing one back would do.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    comparison::{ChangeEffect, Comparer, Comparison},
    guard::SignedIn,
};
use crate::{
    display::card::ListPage,
    knowledge::{
        Item, ProjectAccess,
        history::{self, ItemVersion},
    },
    store::Conn,
    wording::locale::{self, Arg, Msg},
};

/// Newest first.
pub async fn rows(
    conn: &mut Conn,
    signed: &SignedIn,
    access: &ProjectAccess,
    item: &Item,
    page: ListPage,
) -> Result<Vec<Value>> {
    let versions = history::versions(conn, item.id, page).await?;
    let row = |version: &ItemVersion| {
        let is_acceptance = version.applied == Some(version.version);
        let can_revert = is_acceptance && version.is_reverted == Some(false) && access.may_edit();
        let source = version
            .proposal_id
            .map(|id| msg!("web-kb-by-proposal", id = id, is_revert = !is_acceptance));
        let reverts = version.proposal_id.filter(|_| can_revert);
        json!({
            "number": version.version,
            "author": version.author,
            "when": signed.say(locale::moment(version.created_at, conn.now, signed.person().zone)),
            "what": signed.say(msg!("as-is", text = described(version))),
            "source": source.map(|source| signed.say(source)),
            "reverts": reverts,
            "revert_label": reverts.map(|id| signed.say(msg!("web-kb-revert", id = id, is_done = false))),
        })
    };
    Ok(versions.iter().map(row).collect())
}

/// How the item as it is would change if this version were brought back.
pub async fn restoring(
    conn: &mut Conn,
    signed: &SignedIn,
    access: &ProjectAccess,
    item: &Item,
    version: i64,
) -> Result<Comparison> {
    let written = BTreeMap::from([(
        item.id,
        history::as_restored(conn, access, item.id, version).await?,
    )]);
    Comparer::new(signed, access, &written)
        .foresee(conn, item.id, Some(&item.doc), &written[&item.id])
        .await
}

/// What a version did, in a word or two for each thing.
fn described(version: &ItemVersion) -> Vec<Msg> {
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
