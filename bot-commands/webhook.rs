//! `/webhook [instruction]`, and a webhook's address and signature.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    Visit,
    awaited::{self, Awaited},
};
use crate::{
    attention::Post,
    card,
    card::Card,
    ids::TriggerId,
    signing::{self, Scheme, Signature},
    store::Json,
    triggers::{Trigger, webhook},
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "webhook", rename_all = "snake_case")]
pub enum Press {
    Address { id: TriggerId },
    Rotate { id: TriggerId },
    Choose { id: TriggerId, scheme: Option<Scheme> },
    MakeSecret { id: TriggerId, scheme: Scheme },
}

pub async fn command(visit: &mut Visit<'_>, instruction: &str) -> Result<()> {
    let trigger = webhook::create(visit.tx, &visit.chat, instruction).await?;
    visit.note_made(&trigger).await?;
    let lacks_model = !instruction.is_empty() && !visit.has_model().await?;
    address(visit, &trigger, lacks_model.then(|| visit.text(msg!("webhook-no-model")))).await
}

async fn address(visit: &mut Visit<'_>, trigger: &Trigger, more: Option<String>) -> Result<()> {
    visit.chat.must_be_private()?;
    let post = trigger.address_card(visit.tx.now, &visit.chat.person, &visit.hub.address());
    visit.show(Post { card: more.into_iter().fold(post.card, Card::line), ..post }).await
}

pub async fn ask_to_rotate(visit: &mut Visit<'_>, id: TriggerId) -> Result<()> {
    let rotate = (msg!("button-rotate"), Press::Rotate { id });
    visit.confirm(msg!("webhook-confirm-rotate"), rotate, Press::Address { id }).await
}

pub async fn offer_schemes(visit: &mut Visit<'_>, id: TriggerId) -> Result<()> {
    let choice =
        |scheme: Scheme| visit.button(msg!("scheme", scheme = scheme), Press::Choose { id, scheme: Some(scheme) });
    let card = visit
        .card(msg!("webhook-which-scheme"))
        .row([Scheme::Github, Scheme::Gitlab].map(choice))
        .row([Scheme::Stripe, Scheme::Standard].map(choice));
    let none = visit.button(msg!("button-no-signature"), Press::Choose { id, scheme: None });
    visit.show(card.row([none, visit.back(Press::Address { id })])).await
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    let (Press::Address { id } | Press::Rotate { id } | Press::Choose { id, .. } | Press::MakeSecret { id, .. }) =
        press;
    let (mut trigger, mut more) = (Trigger::find(visit.tx, visit.chat.scope(), id).await?, None);
    match press {
        Press::Address { .. } => {}
        Press::Rotate { .. } => trigger.rotate(visit.tx).await?,
        Press::Choose { scheme: None, .. } => trigger.signature = None,
        Press::Choose { scheme: Some(scheme), .. } => {
            awaited::expect(visit, Awaited::SigningSecret(id, scheme)).await?;
            let make = (scheme != Scheme::Stripe)
                .then(|| visit.button(msg!("button-make-secret"), Press::MakeSecret { id, scheme }));
            let back = visit.back(Press::Address { id });
            return visit.show(visit.card(msg!("webhook-send-secret")).row(make.into_iter().chain([back]))).await;
        }
        Press::MakeSecret { scheme, .. } => {
            let secret = signing::new_secret();
            more = Some(format!("{}\n{}", visit.text(msg!("webhook-secret")), card::verbatim(&secret)));
            trigger.signature = Some(Json(Signature { scheme, secret }));
        }
    }
    if matches!(press, Press::Address { .. }) {
        address(visit, &trigger, more).await
    } else {
        changed(visit, &trigger, more).await
    }
}

pub async fn sign(visit: &mut Visit<'_>, id: TriggerId, scheme: Scheme, secret: &str) -> Result<()> {
    let mut trigger = Trigger::find(visit.tx, visit.chat.scope(), id).await?;
    trigger.signature = Some(Json(Signature::new(scheme, secret).ok_or(msg!("webhook-bad-secret"))?));
    changed(visit, &trigger, None).await
}

async fn changed(visit: &mut Visit<'_>, trigger: &Trigger, more: Option<String>) -> Result<()> {
    trigger.save(visit.tx).await?;
    visit.chat.actor().did(visit.tx, crate::audit::Act::ChangedWebhook, &trigger.name(visit.language())).await?;
    address(visit, trigger, more).await
}
