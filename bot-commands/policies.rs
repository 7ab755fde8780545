//! `/policies`: what may happen unasked, for the hub, a fleet or an agent.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Visit, agents};
use crate::{
    card::{Button, Page},
    decisions::{
        Autonomy, Change, Holder, Matter, Policy, Rule, Stance, Term,
        earned::{self, EarnedButton},
    },
    ids::AgentId,
    locale::Msg,
    review::policies::{self, Changed, TermButton},
    team::{Agent, Fleet},
    text,
};

#[derive(Serialize, Deserialize)]
#[serde(tag = "policies", rename_all = "snake_case")]
pub enum Press {
    Show { holder: Holder, page: i64 },
    Help,
}

/// A term for the hub, or an agent's or a fleet's name and then a term for it.
pub async fn command(visit: &mut Visit<'_>, typed: &str) -> Result<()> {
    visit.must_be_owner_in_private()?;
    let (name, rest) = text::first_word(typed);
    let name = name.trim_end_matches([':', ',']);
    let (agent, fleet) = (Agent::named(visit.tx, name).await?, Fleet::named(visit.tx, name).await?);
    let holder =
        agent.map(|agent| Holder::Agent(agent.id)).or(fleet.map(|fleet| Holder::Fleet(fleet.id))).unwrap_or_default();
    let words = if holder != Holder::Hub || text::is("hub|хаб", &text::fold(name)) { rest } else { typed };
    match Term::read(words) {
        _ if words.is_empty() => show(visit, holder, 1).await,
        Some(term) => change(visit, holder, Change::Set(term?)).await,
        None => refuse!("term-unreadable", value = text::line(words, 60)),
    }
}

pub async fn press(visit: &mut Visit<'_>, press: Press) -> Result<()> {
    visit.must_be_owner_in_private()?;
    match press {
        Press::Show { holder, page } => show(visit, holder, page).await,

        Press::Help => visit.say(msg!("policies-help")).await,
    }
}

pub async fn press_term(visit: &mut Visit<'_>, press: TermButton) -> Result<()> {
    visit.must_be_owner_in_private()?;
    change(visit, press.policy_of, press.change).await
}

pub async fn revoke(visit: &mut Visit<'_>, EarnedButton::Revoke { id }: EarnedButton) -> Result<()> {
    visit.must_be_owner_in_private()?;
    let label = earned::revoke(visit.tx, &visit.chat.actor(), id).await?;
    visit.show(visit.receipt(msg!("earned-revoked", label = label))).await
}

async fn change(visit: &mut Visit<'_>, holder: Holder, change: Change) -> Result<()> {
    let agent = Agent::maybe(visit.tx, holder.agent()).await?;
    if let Change::Set(Term::Trust(name)) = &change
        && !visit.hub.config.servers.iter().any(|server| text::fold(&server.name) == text::fold(name))
    {
        refuse!("term-no-server", name = name);
    }
    let Changed::Applied(undo) = policies::change(visit.tx, &visit.chat, holder, change.clone()).await? else {
        return Ok(());
    };
    let mut receipt = policies::receipt(visit.tx, holder, &change, undo, visit.chat.language()).await?;
    if let Change::Set(term) = &change {
        receipt =
            caveat(visit, agent.as_ref(), term).into_iter().fold(receipt, |card, caveat| card.line(visit.text(caveat)));
    }
    visit.show(receipt).await
}

/// What a rule does not do that a person would think it does.
fn caveat(visit: &Visit<'_>, agent: Option<&Agent>, term: &Term) -> Option<Msg> {
    let Term::Rule(Rule { stance, tool, .. }) = term else { return None };
    let is_remote = visit.hub.config.servers.iter().any(|server| tool.starts_with(&format!("{}_", server.name)));
    match agent.is_some_and(|agent| agent.external) {
        true => (*stance == Stance::Forbid).then(|| msg!("policy-only-a-mark")),
        false => (!is_remote
            && !crate::tools::names().chain([crate::decisions::HOST]).any(|name| text::fits(tool, name)))
        .then(|| msg!("policy-no-such-tool", tool = tool)),
    }
}

async fn show(visit: &mut Visit<'_>, holder: Holder, page: i64) -> Result<()> {
    let agent = Agent::maybe(visit.tx, holder.agent()).await?;
    let policy = Policy::held_by(visit.tx, holder).await?;
    let is_external = agent.as_ref().is_some_and(|agent| agent.external);
    let name = holder.name(visit.tx).await?;
    let heading = visit.card(msg!("policies", scope = Matter::scope(name.as_deref())));
    let applies = |term: &&Term| !(is_external && term.is_only_for_own_agents());
    let mut card = policy
        .inherited()
        .into_iter()
        .filter(applies)
        .fold(heading, |card, term| card.line(visit.text(term.describe())));

    let own = policy
        .own
        .iter()
        .map(|term| (term.describe(), json!(TermButton { policy_of: holder, change: Change::Remove(term.clone()) })));
    let learned = earned::of(
        visit.tx,
        if holder == Holder::Hub { AgentId::ASSISTANT } else { holder.agent().unwrap_or_default() },
    )
    .await?
    .into_iter();
    let rows: Vec<_> = own
        .chain(
            learned.map(|earned| {
                (msg!("earned-row", label = earned.label), json!(EarnedButton::Revoke { id: earned.id }))
            }),
        )
        .collect();
    let (page, mut buttons) = (Page::of(page, rows.len() as i64), Vec::new());
    if page.total > 0 {
        card = card.paragraph(visit.text(msg!("policies-own", total = page.total)));
    }
    for (number, (line, removal)) in (page.offset() + 1..).zip(page.slice(&rows)) {
        card = card.line(visit.text(msg!("numbered", number = number, text = line.clone())));
        buttons.push(Button::new(format!("✕ {number}"), removal));
    }
    if is_external && policy.rules().any(|rule| rule.stance == Stance::Forbid) {
        card = card.paragraph(visit.text(msg!("policy-only-a-mark")));
    }

    let level = |level: Autonomy| {
        let press = TermButton { policy_of: holder, change: Change::Set(Term::Autonomy(level)) };
        visit.button(msg!("autonomy", level = level), press).current(level == policy.autonomy())
    };
    let more = [
        visit.button(msg!("button-how-to-change"), Press::Help),
        visit.button(msg!("button-agents"), agents::Press::List { page: 1 }),
    ];
    let card = card.grid(buttons).row(page.buttons(|page| Press::Show { holder, page }));
    visit.show(card.row([Autonomy::Suggest, Autonomy::Assist, Autonomy::Act].map(level)).row(more)).await
}
