//! `/start`: what to try, and a check of the time zone.

use anyhow::Result;

use super::{
    Visit,
    awaited::{self, Awaited},
    settings,
};
use crate::{
    preferences::{Name, Setting},
    store::facts::Fact,
};

pub async fn start(visit: &mut Visit<'_>) -> Result<()> {
    let mut card = visit.card(msg!("start"));
    if Fact::HasModel.get(visit.tx).await? != Some(true) {
        card = card.paragraph(visit.text(msg!("failure-no-model")));
    }
    if !visit.chat.place.is_group() {
        let zone = Setting::Timezone(visit.chat.person.zone).describe(visit.tx.now);
        let confirm = visit.button(msg!("button-zone-right"), settings::Press::KeepZone);
        card = card.paragraph(visit.text(msg!("start-zone", zone = zone))).row([confirm]);
        awaited::expect(visit, Awaited::Offered(Name::Timezone)).await?;
    }
    visit.send(card).await
}
