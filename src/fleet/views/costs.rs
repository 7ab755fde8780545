//! `/costs` and `/tokens`: one view, in either unit.

use anyhow::Result;
use chrono::Datelike;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{FleetAction, FleetView, ViewContext, context::ListRow};
use crate::{
    accounting::{
        ledger::{self, LedgerSums},
        money,
    },
    decisions::{self, Policy, PolicySetting},
    display::card::{Button, Card, ListPage},
    fleet::totals::{self, AgentFilter, GroupBy, GroupTotals, Period, SinceSlot},
    text,
    wording::locale::{Arg, Msg},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CostQuery {
    pub in_tokens: bool,
    pub period: Period,
    pub by: GroupBy,
    /// The page before the one shown.
    pub skipped: i64,
}

fn size(sums: &LedgerSums, in_tokens: bool) -> i64 {
    if in_tokens { sums.tokens } else { sums.cost }
}

fn figure(size: i64, in_tokens: bool) -> Msg {
    if in_tokens {
        msg!("as-is", text = Arg::Amount(size))
    } else {
        msg!("as-is", text = money::dollars(size))
    }
}

/// What is not known is never shown as zero.
pub(super) fn amount(sums: LedgerSums, in_tokens: bool) -> Msg {
    match sums.calls {
        0 => msg!("no-data"),
        calls if in_tokens && sums.tokens == 0 || !in_tokens && sums.unpriced == calls => {
            msg!("amount-unknown")
        }
        _ => figure(size(&sums, in_tokens), in_tokens),
    }
}

impl ViewContext<'_> {
    pub(super) async fn costs(&mut self, query: CostQuery) -> Result<Card> {
        let CostQuery {
            in_tokens,
            period,
            by,
            ..
        } = query;
        let today = totals::today(self.conn).await?;
        let now = self.conn.now;
        let since = period.since(today, now);
        let days = SinceSlot::days(today, today.day().max(8).into())
            .by_slot(self.conn, AgentFilter::All)
            .await?;
        let of = |period: Period| {
            days.range(period.since(today, now).slot..)
                .map(|(_, sums)| *sums)
                .sum::<LedgerSums>()
        };
        let mut groups = since
            .broken_down(self.conn, by, self.person.language)
            .await?;
        let total = groups.iter().map(|group| group.sums).sum::<LedgerSums>();
        let on_chat = since.on_chat(self.conn).await?;
        groups.retain(|group| group.sums.calls > 0);
        groups.sort_by_key(|group| {
            std::cmp::Reverse((size(&group.sums, in_tokens), group.sums.tokens))
        });

        let on_runs = LedgerSums {
            cost: (total.cost - on_chat.cost) / total.done.max(1),
            tokens: (total.tokens - on_chat.tokens) / total.done.max(1),
            ..total
        };
        let mut card = self.card(match total.done {
            0 => msg!(
                "bill-no-runs",
                in_tokens = in_tokens,
                period = period.label()
            ),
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
            let spans = [Period::Today, Period::Week, Period::Month].map(|period| {
                self.text(msg!(
                    "named",
                    name = period.label(),
                    value = amount(of(period), in_tokens)
                ))
            });
            card = card.paragraph(spans.join("\n"));
        }
        let usual = totals::usual(
            &days,
            today,
            if in_tokens {
                |sums| sums.tokens
            } else {
                |sums| sums.cost
            },
        )
        .filter(|usual| *usual > 0);
        if let Some(usual) = usual {
            let days_left =
                ledger::day(today.with_day(1).unwrap_or(today) + chrono::Months::new(1))
                    - ledger::day(today)
                    - 1;
            let forecast = size(&of(Period::Month), in_tokens)
                + (usual - size(&of(Period::Today), in_tokens)).max(0)
                + usual * days_left;
            card =
                card.line(self.text(msg!("bill-forecast", amount = figure(forecast, in_tokens))));
        }
        if !in_tokens {
            let policy = Policy::of(self.conn, None).await?;
            let caps = [
                decisions::CapPeriod::Task,
                decisions::CapPeriod::Day,
                decisions::CapPeriod::Month,
            ]
            .map(|period| PolicySetting::Cap(period, policy.cap(period)).describe());
            card = card.line(self.text(msg!("bill-caps", caps = caps.to_vec())));
            let own = Policy::own_caps(self.conn).await?;
            for (name, terms) in own.iter().take(ListPage::SIZE as usize) {
                let caps: Vec<Msg> = terms.iter().map(PolicySetting::describe).collect();
                card = card.line(self.text(msg!("bill-own-caps", name = name, caps = caps)));
            }
            if let count @ 1.. = own.len().saturating_sub(ListPage::SIZE as usize) {
                card = card.line(self.text(msg!("and-more", count = count)));
            }
        }

        let page = ListPage::of(query.skipped + 1, groups.len() as i64);
        card = card.paragraph(self.text(msg!(
            "bill-breakdown",
            by = msg!("group-by", by = by),
            period = period.label(),
            total = amount(total, in_tokens),
            count = page.total
        )));
        let row = |GroupTotals { name, sums }: &GroupTotals| {
            let share = (size(sums, in_tokens) as f64 * 100.0
                / size(&total, in_tokens).max(1) as f64)
                .round();
            let share = (size(sums, in_tokens) > 0).then(|| {
                msg!(
                    "as-is",
                    text = if share < 1.0 {
                        "<1%".into()
                    } else {
                        format!("{share}%")
                    }
                )
            });
            let named = msg!(
                "named",
                name = text::line(name, 40),
                value = amount(*sums, in_tokens)
            );
            ListRow::plain(self.joined([Some(named), share]))
        };
        card = self.listed(
            card,
            page,
            page.slice(&groups).iter().map(row).collect(),
            |page| {
                FleetView::Costs(CostQuery {
                    skipped: page - 1,
                    ..query
                })
            },
        );
        card = card.row(self.choices(Period::iter(), period, |period| {
            (
                period.label(),
                FleetView::Costs(CostQuery {
                    period,
                    skipped: 0,
                    ..query
                }),
            )
        }));
        card = card.rows_of(
            3,
            self.choices(GroupBy::iter(), by, |by| {
                (
                    msg!("group-by", by = by),
                    FleetView::Costs(CostQuery {
                        by,
                        skipped: 0,
                        ..query
                    }),
                )
            }),
        );
        Ok(card.row(
            (total.calls > 0)
                .then(|| Button::new("CSV", FleetAction::Export { query }))
                .into_iter()
                .chain([self.back(FleetView::Overview)]),
        ))
    }
}
