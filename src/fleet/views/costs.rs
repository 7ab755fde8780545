//! `/costs` and `/tokens`: one view, in either unit.

use std::{cmp::Reverse, collections::BTreeMap};

use anyhow::Result;
use chrono::{Datelike, Months, NaiveDate};
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{FleetAction, FleetView, ViewContext, context::ListRow};
use crate::{
    accounting::{
        ledger::{self, LedgerSums},
        money,
    },
    decisions::{CapPeriod, Policy, PolicySetting},
    display::card::{Button, Card, ListPage},
    fleet::totals::{self, AgentFilter, GroupBy, GroupTotals, Period, SinceSlot},
    store::Conn,
    team::Person,
    text,
    time::clock::Timestamp,
    wording::locale::{Arg, Msg},
};

/// The unit, period and grouping in which spend is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CostQuery {
    pub in_tokens: bool,
    pub period: Period,
    pub by: GroupBy,
    /// How many pages come before the one shown.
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

/// The sums in dollars or in tokens. What is not known is never shown as zero.
pub(super) fn amount(sums: LedgerSums, in_tokens: bool) -> Msg {
    let is_unknown = if in_tokens {
        sums.tokens == 0
    } else {
        sums.unpriced == sums.calls
    };
    if sums.calls == 0 {
        msg!("no-data")
    } else if is_unknown {
        msg!("amount-unknown")
    } else {
        figure(size(&sums, in_tokens), in_tokens)
    }
}

pub(super) struct CostData {
    query: CostQuery,
    today: NaiveDate,
    /// The sums of each day of this month, and of the week before today.
    days: BTreeMap<i64, LedgerSums>,
    /// The period's groups that made any call, largest first.
    groups: Vec<GroupTotals>,
    total: LedgerSums,
    /// The part of the total that no run counts.
    outside_runs: LedgerSums,
    /// `None` in the view of tokens, which have no caps.
    caps: Option<SpendingCaps>,
}

struct SpendingCaps {
    hub: Policy,
    /// The fleets and agents that have caps of their own, by name.
    own: Vec<(String, Vec<PolicySetting>)>,
}

impl CostData {
    pub async fn read(conn: &mut Conn, person: &Person, query: CostQuery) -> Result<CostData> {
        let today = totals::today(conn).await?;
        let since = query.period.since(today, conn.now);
        let since_first_day = SinceSlot::days(today, today.day().max(8).into());
        let mut groups = since.broken_down(conn, query.by, person.language).await?;
        let total = groups.iter().map(|group| group.sums).sum();
        groups.retain(|group| group.sums.calls > 0);
        groups
            .sort_by_key(|group| Reverse((size(&group.sums, query.in_tokens), group.sums.tokens)));
        let caps = if query.in_tokens {
            None
        } else {
            Some(SpendingCaps {
                hub: Policy::of(conn, None).await?,
                own: Policy::own_caps(conn).await?,
            })
        };
        Ok(CostData {
            query,
            today,
            days: since_first_day.by_slot(conn, AgentFilter::All).await?,
            groups,
            total,
            outside_runs: since.outside_runs(conn).await?,
            caps,
        })
    }

    pub fn lay_out(&self, ctx: &ViewContext) -> Card {
        let in_tokens = self.query.in_tokens;
        let mut card = ctx.card(self.headline());
        if self.total.unpriced > 0 && !in_tokens {
            card = card.line(ctx.text(msg!(
                "bill-unpriced",
                calls = self.total.unpriced,
                tokens = Arg::Amount(self.total.unpriced_tokens)
            )));
        }
        if !self.days.is_empty() {
            let periods = [Period::Today, Period::Week, Period::Month].map(|period| {
                let value = amount(self.sums_of(period, ctx.now), in_tokens);
                ctx.text(msg!("named", name = period.label(), value = value))
            });
            card = card.paragraph(periods.join("\n"));
        }
        if let Some(forecast) = self.forecast(ctx.now) {
            card = card.line(ctx.text(msg!("bill-forecast", amount = figure(forecast, in_tokens))));
        }
        if let Some(caps) = &self.caps {
            card = caps.with_lines(ctx, card);
        }
        card = self.with_breakdown(ctx, card);
        self.with_buttons(ctx, card)
    }

    /// What a finished run has cost on average.
    fn headline(&self) -> Msg {
        let CostQuery {
            in_tokens, period, ..
        } = self.query;
        let runs = self.total.done;
        if runs == 0 {
            return msg!(
                "bill-no-runs",
                in_tokens = in_tokens,
                period = period.label()
            );
        }
        let each = LedgerSums {
            cost: (self.total.cost - self.outside_runs.cost) / runs.max(1),
            tokens: (self.total.tokens - self.outside_runs.tokens) / runs.max(1),
            ..self.total
        };
        msg!(
            "bill",
            in_tokens = in_tokens,
            each = amount(each, in_tokens),
            runs = runs,
            shown = Arg::Amount(runs),
            period = period.label()
        )
    }

    /// The sums of a period of whole days.
    fn sums_of(&self, period: Period, now: Timestamp) -> LedgerSums {
        let first = period.since(self.today, now).slot;
        self.days.range(first..).map(|(_, sums)| *sums).sum()
    }

    /// What the month comes to if the rest of it is usual. `None` when there is no usual day yet.
    fn forecast(&self, now: Timestamp) -> Option<i64> {
        let today = self.today;
        let size = |sums: &LedgerSums| size(sums, self.query.in_tokens);
        let usual = totals::usual(&self.days, today, size).filter(|usual| *usual > 0)?;
        let next_month = today.with_day(1).unwrap_or(today) + Months::new(1);
        let days_left = ledger::day(next_month) - ledger::day(today) - 1;
        let so_far = size(&self.sums_of(Period::Month, now));
        let rest_of_today = (usual - size(&self.sums_of(Period::Today, now))).max(0);
        Some(so_far + rest_of_today + usual * days_left)
    }

    fn with_breakdown(&self, ctx: &ViewContext, card: Card) -> Card {
        let query = self.query;
        let page = ListPage::of(query.skipped + 1, self.groups.len() as i64);
        let card = card.paragraph(ctx.text(msg!(
            "bill-breakdown",
            by = query.by.label(),
            period = query.period.label(),
            total = amount(self.total, query.in_tokens),
            count = page.total
        )));
        let row = |group: &GroupTotals| {
            let name = text::line(&group.name, 40);
            let named = msg!(
                "named",
                name = name,
                value = amount(group.sums, query.in_tokens)
            );
            ListRow::plain(ctx.joined([Some(named), self.share_of(&group.sums)]))
        };
        let rows = page.slice(&self.groups).iter().map(row).collect();
        ctx.with_list(card, page, rows, |page| {
            FleetView::Costs(CostQuery {
                skipped: page - 1,
                ..query
            })
        })
    }

    /// A group's part of the total, in per cent. `None` when it has none.
    fn share_of(&self, sums: &LedgerSums) -> Option<Msg> {
        let part = size(sums, self.query.in_tokens);
        let whole = size(&self.total, self.query.in_tokens).max(1);
        let share = (part as f64 * 100.0 / whole as f64).round();
        let shown = if share < 1.0 {
            "<1%".into()
        } else {
            format!("{share}%")
        };
        (part > 0).then(|| msg!("as-is", text = shown))
    }

    fn with_buttons(&self, ctx: &ViewContext, card: Card) -> Card {
        let query = self.query;
        let first_page = CostQuery {
            skipped: 0,
            ..query
        };
        let periods = ctx.choices(Period::iter(), query.period, Period::label, |period| {
            FleetView::Costs(CostQuery {
                period,
                ..first_page
            })
        });
        let groupings = ctx.choices(GroupBy::iter(), query.by, GroupBy::label, |by| {
            FleetView::Costs(CostQuery { by, ..first_page })
        });
        let export =
            (self.total.calls > 0).then(|| Button::new("CSV", FleetAction::Export { query }));
        card.row(periods)
            .rows_of(3, groupings)
            .row(export.into_iter().chain([ctx.back(FleetView::Overview)]))
    }
}

impl SpendingCaps {
    fn with_lines(&self, ctx: &ViewContext, mut card: Card) -> Card {
        let caps = [CapPeriod::Task, CapPeriod::Day, CapPeriod::Month]
            .map(|period| PolicySetting::Cap(period, self.hub.cap(period)).describe());
        card = card.line(ctx.text(msg!("bill-caps", caps = caps.to_vec())));
        for (name, settings) in self.own.iter().take(ListPage::SIZE as usize) {
            let caps: Vec<Msg> = settings.iter().map(PolicySetting::describe).collect();
            card = card.line(ctx.text(msg!("bill-own-caps", name = name, caps = caps)));
        }
        let more = self.own.len().saturating_sub(ListPage::SIZE as usize);
        if more > 0 {
            card = card.line(ctx.text(msg!("and-more", count = more)));
        }
        card
    }
}
