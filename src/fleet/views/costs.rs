//! `/costs` and `/tokens`: one view, in either unit.

use anyhow::Result;
use chrono::Datelike;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{Deed, Reader, View, reader::Row};
use crate::{
    card::{Button, Card, Page},
    decisions::{self, Policy, Term},
    fleet::totals::{self, By, Group, Period, Since, Whose},
    ledger::{self, Sums},
    locale::{Arg, Msg},
    money, text,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bill {
    pub in_tokens: bool,
    pub period: Period,
    pub by: By,
    /// The page before the one shown.
    pub skipped: i64,
}

fn size(sums: &Sums, in_tokens: bool) -> i64 {
    if in_tokens { sums.tokens } else { sums.cost }
}

fn figure(size: i64, in_tokens: bool) -> Msg {
    if in_tokens { msg!("as-is", text = Arg::Amount(size)) } else { msg!("as-is", text = money::dollars(size)) }
}

/// What is not known is never shown as zero.
pub(super) fn amount(sums: Sums, in_tokens: bool) -> Msg {
    match sums.calls {
        0 => msg!("no-data"),
        calls if in_tokens && sums.tokens == 0 || !in_tokens && sums.unpriced == calls => msg!("amount-unknown"),
        _ => figure(size(&sums, in_tokens), in_tokens),
    }
}

impl Reader<'_> {
    pub(super) async fn costs(&mut self, bill: Bill) -> Result<Card> {
        let Bill { in_tokens, period, by, .. } = bill;
        let today = totals::today(self.conn).await?;
        let now = self.conn.now;
        let since = period.since(today, now);
        let days = Since::days(today, today.day().max(8).into()).by_slot(self.conn, Whose::All).await?;
        let of = |period: Period| days.range(period.since(today, now).slot..).map(|(_, sums)| *sums).sum::<Sums>();
        let mut groups = since.broken_down(self.conn, by, self.person.language).await?;
        let total = groups.iter().map(|group| group.sums).sum::<Sums>();
        let on_chat = since.on_chat(self.conn).await?;
        groups.retain(|group| group.sums.calls > 0);
        groups.sort_by_key(|group| std::cmp::Reverse((size(&group.sums, in_tokens), group.sums.tokens)));

        let on_runs = Sums {
            cost: (total.cost - on_chat.cost) / total.done.max(1),
            tokens: (total.tokens - on_chat.tokens) / total.done.max(1),
            ..total
        };
        let mut card = self.card(match total.done {
            0 => msg!("bill-no-runs", in_tokens = in_tokens, period = period.label()),
            runs => msg!(
                "bill",
                in_tokens = in_tokens,
                each = amount(on_runs, in_tokens),
                runs = runs,
                shown = Arg::Amount(runs),
                period = period.label()
            ),
        });
        if total.unpriced > 0 && !in_tokens {
            card = card.line(self.text(msg!(
                "bill-unpriced",
                calls = total.unpriced,
                tokens = Arg::Amount(total.unpriced_tokens)
            )));
        }
        if !days.is_empty() {
            let spans = [Period::Today, Period::Week, Period::Month]
                .map(|period| self.text(msg!("named", name = period.label(), value = amount(of(period), in_tokens))));
            card = card.paragraph(spans.join("\n"));
        }
        let usual = totals::usual(&days, today, if in_tokens { |sums| sums.tokens } else { |sums| sums.cost })
            .filter(|usual| *usual > 0);
        if let Some(usual) = usual {
            let days_left =
                ledger::day(today.with_day(1).unwrap_or(today) + chrono::Months::new(1)) - ledger::day(today) - 1;
            let forecast = size(&of(Period::Month), in_tokens)
                + (usual - size(&of(Period::Today), in_tokens)).max(0)
                + usual * days_left;
            card = card.line(self.text(msg!("bill-forecast", amount = figure(forecast, in_tokens))));
        }
        if !in_tokens {
            let policy = Policy::of(self.conn, None).await?;
            let caps = [decisions::Period::Task, decisions::Period::Day, decisions::Period::Month]
                .map(|period| Term::Cap(period, policy.cap(period)).describe());
            card = card.line(self.text(msg!("bill-caps", caps = caps.to_vec())));
            let own = Policy::own_caps(self.conn).await?;
            for (name, terms) in own.iter().take(Page::SIZE as usize) {
                let caps: Vec<Msg> = terms.iter().map(Term::describe).collect();
                card = card.line(self.text(msg!("bill-own-caps", name = name, caps = caps)));
            }
            if let count @ 1.. = own.len().saturating_sub(Page::SIZE as usize) {
                card = card.line(self.text(msg!("and-more", count = count)));
            }
        }

        let page = Page::of(bill.skipped + 1, groups.len() as i64);
        card = card.paragraph(self.text(msg!(
            "bill-breakdown",
            by = msg!("group-by", by = by),
            period = period.label(),
            total = amount(total, in_tokens),
            count = page.total
        )));
        let row = |Group { name, sums }: &Group| {
            let share = (size(sums, in_tokens) as f64 * 100.0 / size(&total, in_tokens).max(1) as f64).round();
            let share = (size(sums, in_tokens) > 0)
                .then(|| msg!("as-is", text = if share < 1.0 { "<1%".into() } else { format!("{share}%") }));
            let named = msg!("named", name = text::line(name, 40), value = amount(*sums, in_tokens));
            Row::plain(self.joined([Some(named), share]))
        };
        card = self.listed(card, page, page.slice(&groups).iter().map(row).collect(), |page| {
            View::Costs(Bill { skipped: page - 1, ..bill })
        });
        card = card.row(self.choices(Period::iter(), period, |period| {
            (period.label(), View::Costs(Bill { period, skipped: 0, ..bill }))
        }));
        card = card.rows_of(
            3,
            self.choices(By::iter(), by, |by| {
                (msg!("group-by", by = by), View::Costs(Bill { by, skipped: 0, ..bill }))
            }),
        );
        Ok(card.row(
            (total.calls > 0)
                .then(|| Button::new("CSV", Deed::Export { bill }))
                .into_iter()
                .chain([self.back(View::Overview)]),
        ))
    }
}
