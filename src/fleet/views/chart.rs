//! `/analytics`: one measure by the day or the hour, as a picture.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{Reader, View, costs::amount, reader::Row};
use crate::{
    blobs::Blob,
    card::{Card, Page},
    clock::{HOUR, Moment},
    fleet::{
        census::Census,
        totals::{self, Period, Since, Whose},
    },
    ids::ComputerId,
    ledger::{self, Sums},
    locale::{Arg, Msg},
    money,
    plot::{self, Bars},
    team::{Agent, Computer, Fleet, Team},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub measure: Measure,
    pub period: Period,
    pub whose: Whose,
}

text_enum! {
    #[derive(Default, strum::EnumIter)]
    pub enum Measure { #[default] Runs, Errors, Spend, Tokens }
}

impl Measure {
    pub fn label(self) -> Msg {
        msg!("measure", measure = self)
    }

    fn of(self, sums: &Sums) -> f64 {
        match self {
            Measure::Runs => (sums.done + sums.failed) as f64,
            Measure::Errors => sums.failed as f64,
            Measure::Spend => sums.cost as f64 / money::DOLLAR as f64,
            Measure::Tokens => sums.tokens as f64,
        }
    }
}

impl Reader<'_> {
    pub(super) async fn chart(&mut self, chart: Chart) -> Result<Card> {
        let Chart { measure, period, whose } = chart;
        let language = self.person.language;
        let zone = self.person.zone;
        let (today, now) = (totals::today(self.conn).await?, self.conn.now);
        let (since, last) = match period {
            Period::Hours | Period::Today => (Period::Hours.since(today, now), ledger::hour(now)),
            Period::Week => (period.since(today, now), ledger::day(today)),
            Period::Month => (Since::days(today, 30), ledger::day(today)),
        };
        let (slots, subject) = (since.by_slot(self.conn, whose).await?, self.subject(whose).await?);
        let total: Sums = slots.values().copied().sum();
        let (has_data, shown) = match measure {
            Measure::Runs | Measure::Errors => {
                (total.done + total.failed > 0, msg!("as-is", text = Arg::Amount(measure.of(&total) as i64)))
            }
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
                true => (Moment(0) + HOUR * slot as u32).local(zone).format("%H:%M").to_string(),
                false => ledger::date(slot).format("%d.%m").to_string(),
            };
            let bars = Bars {
                title: msg!("named", name = measure.label(), value = shown).plain(language),
                subtitle: format!("{} · {}", subject.plain(language), span(period).plain(language)),
                values: (since.slot..=last)
                    .map(|slot| (label(slot), slots.get(&slot).map_or(0.0, |sums| measure.of(sums))))
                    .collect(),
                unit: if measure == Measure::Spend { "$" } else { "" },
                is_warm: measure == Measure::Errors,
            };
            let home = self.home.to_owned();
            card.file =
                Some(tokio::task::spawn_blocking(move || Blob::keep(&home, "chart.png", &plot::png(&bars)?)).await??);
        }
        card =
            card.row(self.choices(Measure::iter(), measure, |measure| {
                (measure.label(), View::Chart(Chart { measure, ..chart }))
            }));
        card = card.row(self.choices([Period::Hours, Period::Week, Period::Month], period, |period| {
            (span(period), View::Chart(Chart { period, ..chart }))
        }));
        card = card.row([self.button(msg!("button-subject"), View::Subjects { chart, page: 1 })]);
        self.with_saved(card, View::Chart(chart)).await
    }

    async fn subject(&mut self, whose: Whose) -> Result<Msg> {
        Ok(match whose {
            Whose::All => msg!("chart-everyone"),
            Whose::Fleet(id) => msg!("as-is", text = Fleet::load(self.conn, id).await?.name),
            Whose::Computer(id) => Computer::name_of(self.conn, id).await?,
            Whose::Agent(id) => msg!("as-is", text = Agent::load(self.conn, id).await?.name),
        })
    }

    pub(super) async fn subjects(&mut self, chart: Chart, page: i64) -> Result<Card> {
        let fleets = Fleet::all(self.conn).await?;
        let team = Team::load(self.conn).await?;
        let census = Census::take(self.conn).await?;
        let computers =
            [ComputerId::HUB].into_iter().chain(team.computers.iter().map(|computer| computer.id)).map(Whose::Computer);
        let all = [Whose::All].into_iter().chain(fleets.iter().map(|fleet| Whose::Fleet(fleet.id))).chain(computers);
        let all: Vec<Whose> = all.chain(census.deployed().map(|agent| Whose::Agent(agent.id))).collect();
        let (page, mut rows) = (Page::of(page, all.len() as i64), Vec::new());
        for whose in page.slice(&all).iter().copied() {
            let icon = match whose {
                Whose::All | Whose::Fleet(_) => "👥",
                Whose::Computer(_) => "🖥",
                Whose::Agent(_) => "🤖",
            };
            let name = self.subject(whose).await?;
            rows.push(Row::new(format!("{icon} {}", self.text(name)), View::Chart(Chart { whose, ..chart })));
        }
        Ok(self.listed(self.card(msg!("chart-subjects", total = page.total)), page, rows, |page| View::Subjects {
            chart,
            page,
        }))
    }
}
