//! `/analytics`: one measure by the day or the hour, as a picture.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{FleetView, ViewContext, context::ListRow, costs::amount};
use crate::{
    accounting::{
        ledger::{self, LedgerSums},
        money,
    },
    display::{
        card::{Card, ListPage},
        plot::{self, Bars},
    },
    fleet::{
        census::Census,
        totals::{self, AgentFilter, Period, SinceSlot},
    },
    store::{blobs::Blob, ids::ComputerId},
    team::{Agent, Computer, Fleet, Team},
    time::clock::{HOUR, Timestamp},
    wording::locale::{Arg, Msg},
};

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

    fn of(self, sums: &LedgerSums) -> f64 {
        match self {
            Measure::Runs => (sums.done + sums.failed) as f64,
            Measure::Errors => sums.failed as f64,
            Measure::Spend => sums.cost as f64 / money::DOLLAR as f64,
            Measure::Tokens => sums.tokens as f64,
        }
    }
}

impl ViewContext<'_> {
    pub(super) async fn chart(&mut self, chart: Chart) -> Result<Card> {
        let Chart {
            measure,
            period,
            agents,
        } = chart;
        let language = self.person.language;
        let zone = self.person.zone;
        let today = totals::today(self.conn).await?;
        let now = self.conn.now;
        let (since, last) = match period {
            Period::Hours | Period::Today => (Period::Hours.since(today, now), ledger::hour(now)),
            Period::Week => (period.since(today, now), ledger::day(today)),
            Period::Month => (SinceSlot::days(today, 30), ledger::day(today)),
        };
        let slots = since.by_slot(self.conn, agents).await?;
        let subject = self.subject(agents).await?;
        let total: LedgerSums = slots.values().copied().sum();
        let (has_data, shown) = match measure {
            Measure::Runs | Measure::Errors => (
                total.done + total.failed > 0,
                msg!("as-is", text = Arg::Amount(measure.of(&total) as i64)),
            ),
            Measure::Spend => (total.calls > total.unpriced, amount(total, false)),
            Measure::Tokens => (total.tokens > 0, amount(total, true)),
        };
        let span = |period: Period| msg!("chart-span", period = period);
        let shown = if has_data { shown } else { msg!("no-data") };
        let mut card = self.card(msg!(
            "chart",
            measure = measure.label(),
            total = shown.clone(),
            subject = subject.clone(),
            span = span(period)
        ));
        if has_data {
            let label = |slot: i64| match since.hourly {
                true => (Timestamp(0) + HOUR * slot as u32)
                    .local(zone)
                    .format("%H:%M")
                    .to_string(),
                false => ledger::date(slot).format("%d.%m").to_string(),
            };
            let bars = Bars {
                title: msg!("named", name = measure.label(), value = shown).plain(language),
                subtitle: format!(
                    "{} · {}",
                    subject.plain(language),
                    span(period).plain(language)
                ),
                values: (since.slot..=last)
                    .map(|slot| {
                        (
                            label(slot),
                            slots.get(&slot).map_or(0.0, |sums| measure.of(sums)),
                        )
                    })
                    .collect(),
                unit: if measure == Measure::Spend { "$" } else { "" },
                is_warm: measure == Measure::Errors,
            };
            let home = self.home.to_owned();
            card.file = Some(
                tokio::task::spawn_blocking(move || {
                    Blob::keep(&home, "chart.png", &plot::png(&bars)?)
                })
                .await??,
            );
        }
        card = card.row(self.choices(Measure::iter(), measure, |measure| {
            (
                measure.label(),
                FleetView::Chart(Chart { measure, ..chart }),
            )
        }));
        card = card.row(self.choices(
            [Period::Hours, Period::Week, Period::Month],
            period,
            |period| (span(period), FleetView::Chart(Chart { period, ..chart })),
        ));
        card = card.row([self.button(
            msg!("button-subject"),
            FleetView::Subjects { chart, page: 1 },
        )]);
        self.with_saved(card, FleetView::Chart(chart)).await
    }

    async fn subject(&mut self, agents: AgentFilter) -> Result<Msg> {
        Ok(match agents {
            AgentFilter::All => msg!("chart-everyone"),
            AgentFilter::Fleet(id) => msg!("as-is", text = Fleet::load(self.conn, id).await?.name),
            AgentFilter::Computer(id) => Computer::name_of(self.conn, id).await?,
            AgentFilter::Agent(id) => msg!("as-is", text = Agent::load(self.conn, id).await?.name),
        })
    }

    pub(super) async fn subjects(&mut self, chart: Chart, page: i64) -> Result<Card> {
        let fleets = Fleet::all(self.conn).await?;
        let team = Team::load(self.conn).await?;
        let census = Census::take(self.conn).await?;
        let computers = [ComputerId::HUB]
            .into_iter()
            .chain(team.computers.iter().map(|computer| computer.id))
            .map(AgentFilter::Computer);
        let all = [AgentFilter::All]
            .into_iter()
            .chain(fleets.iter().map(|fleet| AgentFilter::Fleet(fleet.id)))
            .chain(computers);
        let all: Vec<AgentFilter> = all
            .chain(census.deployed().map(|agent| AgentFilter::Agent(agent.id)))
            .collect();
        let page = ListPage::of(page, all.len() as i64);
        let mut rows = Vec::new();
        for agents in page.slice(&all).iter().copied() {
            let icon = match agents {
                AgentFilter::All | AgentFilter::Fleet(_) => "👥",
                AgentFilter::Computer(_) => "🖥",
                AgentFilter::Agent(_) => "🤖",
            };
            let name = self.subject(agents).await?;
            rows.push(ListRow::new(
                format!("{icon} {}", self.text(name)),
                FleetView::Chart(Chart { agents, ..chart }),
            ));
        }
        Ok(self.listed(
            self.card(msg!("chart-subjects", total = page.total)),
            page,
            rows,
            |page| FleetView::Subjects { chart, page },
        ))
    }
}
