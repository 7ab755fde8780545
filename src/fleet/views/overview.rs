//! `/fleet`: is there anything to attend to?

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    CostQuery, FleetAction, FleetView, RegistryFilter, RegistryQuery, ViewContext, entry_line,
    name_of,
};
use crate::{
    accounting::{ledger::LedgerSums, money},
    decisions::list,
    display::card::Card,
    fleet::{
        census::Census,
        control, monitor,
        runs::RunFilter,
        shift::Shift,
        state::AgentState,
        totals::{self, AgentFilter, Period},
    },
    team::Person,
    time::clock::DAY,
    wording::locale::{self, Arg, Msg},
    work::slots,
};

const CALM_DECISIONS: i64 = 5;
const TRIFLING_ERRORS: i64 = 3;

/// A number beside its norm.
struct Gauge {
    name: &'static str,
    value: Msg,
    norm: Msg,
    is_high: bool,
    opens: Value,
}

impl ViewContext<'_> {
    pub(super) async fn overview(&mut self) -> Result<Card> {
        let census = Census::take(self.conn).await?;
        let now = self.conn.now;
        let language = self.person.language;
        let states = census.states();
        let gauges = self.gauges(census.deployed().count() as i64).await?;
        let counted = |(state, count): &(AgentState, usize)| state.counted(*count);
        let troubles = states.iter().filter_map(|(state, _)| {
            let count = census
                .deployed()
                .filter(|agent| agent.state() == *state && agent.needs_a_look())
                .count();
            (count > 0).then(|| state.counted(count))
        });
        let troubles: Vec<Msg> = troubles
            .chain(
                gauges
                    .iter()
                    .filter(|gauge| gauge.is_high)
                    .map(|gauge| msg!("gauge-trouble", name = Arg::Raw(gauge.name.into()))),
            )
            .collect();
        let frozen = control::count_frozen(self.conn).await?;
        let stopped = census.deployed().filter(|agent| agent.is_stopped).count();
        let is_calm = self.incident.is_none() && troubles.is_empty() && frozen == 0;
        let mut card = self.card(match &self.incident {
            Some(incident) => incident.headline(now),
            None if is_calm && stopped > 0 => msg!("overview-stopped", count = stopped),
            None if is_calm => msg!("overview-calm"),
            None => msg!(
                "overview-trouble",
                what = troubles
                    .into_iter()
                    .chain((frozen > 0).then(|| msg!("overview-frozen", count = frozen)))
                    .collect::<Vec<_>>()
            ),
        });
        if stopped > 0 && !is_calm {
            card = card.line(self.text(msg!("overview-stopped", count = stopped)));
        }
        card = card
            .paragraph(self.text(msg!("overview-agents", total = census.deployed().count())))
            .line(self.joined(states.iter().map(|state| Some(counted(state)))));
        card = card.line("");
        for Gauge {
            name,
            value,
            norm,
            is_high,
            ..
        } in &gauges
        {
            card = card.line(self.text(msg!(
                "gauge",
                name = Arg::Raw((*name).into()),
                value = value.clone(),
                norm = norm.clone(),
                is_high = *is_high
            )));
        }
        if let Some(shift) = Shift::current(self.conn).await? {
            let name = Person::load(self.conn, shift.person).await?.name;
            card = card.line(self.text(msg!("shift", name = name, note = shift.note)));
        }
        let most = if self.incident.is_some() { 10 } else { 3 };
        let queue: Vec<String> = list::QueueView::Waiting
            .page(self.conn, self.person, "", 1)
            .await?
            .1
            .iter()
            .take(most)
            .map(|entry| entry_line(entry, language))
            .collect();
        let events = monitor::events(self.conn, now - DAY, most as i64)
            .await?
            .into_iter();
        let events = events
            .map(|(name, state, at)| {
                self.text(msg!(
                    "event-line",
                    name = name,
                    state = state.label(),
                    age = locale::span(now.since(at))
                ))
            })
            .collect();
        for (heading, lines) in [
            (msg!("overview-queue"), queue),
            (msg!("overview-events"), events),
        ]
        .into_iter()
        .filter(|(_, lines)| !lines.is_empty())
        {
            card = card.paragraph(self.text(heading)).line(lines.join("\n"));
        }
        card = card.rows_of(
            3,
            states.iter().map(|state| {
                self.button(
                    counted(state),
                    FleetView::Registry(RegistryQuery {
                        filter: RegistryFilter::In(state.0),
                        ..RegistryQuery::default()
                    }),
                )
            }),
        );
        card = card.pairs(gauges.into_iter().map(|gauge| {
            self.button(
                msg!(
                    "gauge-button",
                    name = Arg::Raw(gauge.name.into()),
                    value = gauge.value
                ),
                gauge.opens,
            )
        }));
        card = card.row(
            (stopped > 0)
                .then(|| self.button(msg!("button-restart-all"), FleetAction::AskToRestartAll)),
        );
        let views = FleetView::all()
            .into_iter()
            .skip(1)
            .map(|(name, view)| self.button(name_of(name), view));
        let others = ["find", "incident", "shift"]
            .map(|name| self.button(name_of(name), FleetAction::Command { typed: name.into() }));
        Ok(card.rows_of(
            3,
            views
                .chain(others)
                .chain([self.button(msg!("button-refresh"), FleetView::Overview)]),
        ))
    }

    async fn gauges(&mut self, agents: i64) -> Result<[Gauge; 4]> {
        let today = totals::today(self.conn).await?;
        let now = self.conn.now;
        let days = totals::recent_days(self.conn, today).await?;
        let spent: LedgerSums = Period::Hours
            .since(today, now)
            .by_slot(self.conn, AgentFilter::All)
            .await?
            .into_values()
            .sum();
        let going = RunFilter::Going.count(self.conn).await?;
        let failed = RunFilter::Failed.count(self.conn).await?;
        let queue = list::counts(self.conn, self.person).await?;
        let usual_errors = totals::usual(&days, today, |sums| sums.failed);
        let usual_spend = totals::usual(&days, today, |sums| sums.cost);
        let shown = |text: String| msg!("as-is", text = text);
        let calm_going = slots::count(self.conn).await? + agents;
        let usual = |amount: Option<String>| {
            amount.map_or(msg!("norm-none"), |amount| {
                msg!("norm-usual", amount = amount)
            })
        };
        let runs = |run_filter| {
            json!(FleetView::Runs {
                run_filter,
                page: 1
            })
        };
        let has_ended_any = failed + spent.done > 0;
        Ok([
            Gauge {
                name: "going",
                value: shown(going.to_string()),
                norm: msg!("norm-calm", limit = calm_going),
                is_high: going > calm_going,
                opens: runs(RunFilter::Going),
            },
            Gauge {
                name: "decisions",
                value: shown(queue.waiting.to_string()),
                norm: if queue.pressing > 0 {
                    msg!("norm-pressing", count = queue.pressing)
                } else {
                    msg!("norm-calm", limit = CALM_DECISIONS)
                },
                is_high: queue.waiting > CALM_DECISIONS || queue.pressing > 0,
                opens: json!(FleetAction::Command {
                    typed: "decisions".into()
                }),
            },
            Gauge {
                name: "errors",
                value: if has_ended_any {
                    shown(failed.to_string())
                } else {
                    msg!("no-data")
                },
                norm: usual(usual_errors.map(|count| count.to_string())),
                is_high: totals::is_unusual(failed, usual_errors.or(Some(0)), TRIFLING_ERRORS),
                opens: runs(RunFilter::Failed),
            },
            Gauge {
                name: "spend",
                value: super::costs::amount(spent, false),
                norm: usual(usual_spend.map(money::dollars)),
                is_high: totals::is_unusual(spent.cost, usual_spend, money::DOLLAR),
                opens: json!(FleetView::Costs(CostQuery {
                    period: Period::Hours,
                    ..CostQuery::default()
                })),
            },
        ])
    }
}
