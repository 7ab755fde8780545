//! `/analytics`: one measure by the day or the hour, as a picture.

use std::{collections::BTreeMap, ops::RangeInclusive};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{FleetView, ViewContext, costs::amount, saved::SavedViews};
use crate::{
    accounting::{
        ledger::{self, LedgerSums},
        money,
    },
    display::card::Card,
    fleet::{
        deferred_file::{ChartPicture, DeferredFile},
        totals::{self, AgentFilter, Period, SinceSlot},
    },
    store::Conn,
    team::Person,
    time::clock::{HOUR, Timestamp},
    wording::locale::{Arg, Msg},
};

/// What a chart measures, over which period, and of which agents.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub measure: Measure,
    pub period: Period,
    #[serde(rename = "whose")]
    pub agents: AgentFilter,
}

text_enum! {
    #[derive(Default, strum::EnumIter)]
    pub enum Measure { #[default] Runs, Errors, Spend, Tokens }
}

impl Measure {
    pub fn label(self) -> Msg {
        msg!("measure", measure = self)
    }

    fn value_of(self, sums: &LedgerSums) -> f64 {
        match self {
            Measure::Runs => (sums.done + sums.failed) as f64,
            Measure::Errors => sums.failed as f64,
            Measure::Spend => sums.cost as f64 / money::DOLLAR as f64,
            Measure::Tokens => sums.tokens as f64,
        }
    }

    /// The total as a person reads it. `None` when nothing of this measure is known.
    fn total_of(self, sums: LedgerSums) -> Option<Msg> {
        match self {
            Measure::Runs | Measure::Errors => (sums.done + sums.failed > 0)
                .then(|| msg!("as-is", text = Arg::Amount(self.value_of(&sums) as i64))),
            Measure::Spend => (sums.calls > sums.unpriced).then(|| amount(sums, false)),
            Measure::Tokens => (sums.tokens > 0).then(|| amount(sums, true)),
        }
    }
}

pub(super) struct ChartData {
    chart: Chart,
    /// The name of the agents that it is of.
    subject: Msg,
    is_hourly: bool,
    /// The ledger's slots that each have a bar.
    slots: RangeInclusive<i64>,
    sums: BTreeMap<i64, LedgerSums>,
    saved: SavedViews,
}

impl ChartData {
    pub async fn read(conn: &mut Conn, person: &Person, chart: Chart) -> Result<ChartData> {
        let today = totals::today(conn).await?;
        let now = conn.now;
        let since = match chart.period {
            Period::Hours | Period::Today => Period::Hours.since(today, now),
            Period::Week => Period::Week.since(today, now),
            Period::Month => SinceSlot::days(today, 30),
        };
        let last = if since.hourly {
            ledger::hour(now)
        } else {
            ledger::day(today)
        };
        Ok(ChartData {
            chart,
            subject: chart.agents.name(conn).await?,
            is_hourly: since.hourly,
            slots: since.slot..=last,
            sums: since.by_slot(conn, chart.agents).await?,
            saved: SavedViews::read(conn, person.id).await?,
        })
    }

    pub fn lay_out(&self, ctx: &ViewContext) -> Card {
        let chart = self.chart;
        let total = chart.measure.total_of(self.sums.values().copied().sum());
        let mut card = ctx.card(msg!(
            "chart",
            measure = chart.measure.label(),
            total = total.clone().unwrap_or(msg!("no-data")),
            subject = self.subject.clone(),
            span = chart.period.chart_label()
        ));
        if let Some(total) = total {
            let picture = DeferredFile::Chart(self.picture(ctx, total));
            card.file = Some(picture.named("chart.png"));
        }
        let measures = ctx.choices(Measure::iter(), chart.measure, Measure::label, |measure| {
            FleetView::Chart(Chart { measure, ..chart })
        });
        let periods = [Period::Hours, Period::Week, Period::Month];
        let periods = ctx.choices(periods, chart.period, Period::chart_label, |period| {
            FleetView::Chart(Chart { period, ..chart })
        });
        let subjects = ctx.button(
            msg!("button-subject"),
            FleetView::Subjects { chart, page: 1 },
        );
        card = card.row(measures).row(periods).row([subjects]);
        self.saved.with_buttons(ctx, card, FleetView::Chart(chart))
    }

    fn picture(&self, ctx: &ViewContext, total: Msg) -> ChartPicture {
        let language = ctx.person.language;
        let measure = self.chart.measure;
        let subject = self.subject.plain(language);
        let span = self.chart.period.chart_label().plain(language);
        let bar = |slot: i64| {
            let value = self
                .sums
                .get(&slot)
                .map_or(0.0, |sums| measure.value_of(sums));
            (self.slot_label(ctx, slot), value)
        };
        ChartPicture {
            title: msg!("named", name = measure.label(), value = total).plain(language),
            subtitle: format!("{subject} · {span}"),
            values: self.slots.clone().map(bar).collect(),
            is_money: measure == Measure::Spend,
            is_warm: measure == Measure::Errors,
        }
    }

    fn slot_label(&self, ctx: &ViewContext, slot: i64) -> String {
        if self.is_hourly {
            let hour = Timestamp(0) + HOUR * slot as u32;
            hour.local(ctx.person.zone).format("%H:%M").to_string()
        } else {
            ledger::date(slot).format("%d.%m").to_string()
        }
    }
}
