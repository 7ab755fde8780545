//! `/fleets`: the groups, and one group's members by computer.

use anyhow::Result;

use super::{Chart, FleetAction, FleetView, ViewContext, context::ListRow, name_of};
use crate::{
    display::card::{Card, ListPage},
    fleet::{
        census::{Census, CensusEntry},
        totals::AgentFilter,
    },
    store::ids::{AgentId, ComputerId, FleetId},
    team::Fleet,
    wording::locale::Msg,
};

impl ViewContext<'_> {
    async fn members<'c>(
        &mut self,
        census: &'c Census,
        fleet: &Fleet,
    ) -> Result<Vec<&'c CensusEntry>> {
        let ids: std::collections::HashSet<AgentId> =
            fleet.members(self.conn).await?.into_iter().collect();
        Ok(census
            .deployed()
            .filter(|agent| ids.contains(&agent.id))
            .collect())
    }

    fn group_row(&self, name: Msg, members: &[&CensusEntry]) -> String {
        self.text(msg!(
            "fleet-row",
            name = name,
            count = members.len(),
            troubled = members
                .iter()
                .filter(|agent| agent.state().is_trouble())
                .count()
        ))
    }

    pub(super) async fn fleets(&mut self, page: i64) -> Result<Card> {
        let fleets = Fleet::all(self.conn).await?;
        let census = Census::take(self.conn).await?;
        let mut rows = Vec::new();
        let page = ListPage::of(page, fleets.len() as i64);
        for fleet in page.slice(&fleets) {
            let members = self.members(&census, fleet).await?;
            rows.push(ListRow::new(
                self.group_row(msg!("as-is", text = &fleet.name), &members),
                FleetView::Fleet {
                    fleet: fleet.id,
                    open: None,
                    page: 1,
                },
            ));
        }
        let card = self.listed(
            self.card(msg!("fleets", total = page.total)),
            page,
            rows,
            |page| FleetView::Fleets { page },
        );
        Ok(card.row([
            self.button(msg!("button-add"), FleetAction::NameFleet { fleet: None }),
            self.back(FleetView::Overview),
        ]))
    }

    pub(super) async fn fleet(
        &mut self,
        id: FleetId,
        open: Option<ComputerId>,
        page: i64,
    ) -> Result<Card> {
        let fleet = Fleet::load(self.conn, id).await?;
        let census = Census::take(self.conn).await?;
        let mut members = self.members(&census, &fleet).await?;
        members.sort_by_key(|agent| (agent.computer_id(), agent.state()));
        let heading =
            Card::new(self.group_row(msg!("as-is", text = &fleet.name), &members)).line("");
        let mut rows = Vec::new();
        for group in members.chunk_by(|one, other| one.computer_id() == other.computer_id()) {
            let is_open = open == Some(group[0].computer_id());
            let text = format!(
                "{} {}",
                if is_open { '▾' } else { '▸' },
                self.group_row(group[0].place(), group)
            );
            rows.push(ListRow::new(
                text,
                FleetView::Fleet {
                    fleet: id,
                    open: (!is_open).then(|| group[0].computer_id()),
                    page: rows.len() as i64 / ListPage::SIZE + 1,
                },
            ));
            for agent in group.iter().filter(|_| is_open) {
                rows.push(ListRow::new(
                    self.text(agent.headline()),
                    FleetView::Agent { agent: agent.id },
                ));
            }
        }
        let page = ListPage::of(page, rows.len() as i64);
        let card = if members.is_empty() {
            heading.line(self.text(msg!("fleet-empty")))
        } else {
            heading
        };
        let card = self.listed(card, page, page.slice(&rows).to_vec(), |page| {
            FleetView::Fleet {
                fleet: id,
                open,
                page,
            }
        });
        let edits = [true, false].map(|joins| {
            self.button(
                msg!("button-members-change", joins = joins),
                FleetAction::Members { fleet: id, joins },
            )
        });
        let more = [
            self.button(
                msg!("button-rename"),
                FleetAction::NameFleet { fleet: Some(id) },
            ),
            self.button(
                msg!("button-policy"),
                FleetAction::FleetPolicy { fleet: id },
            ),
            self.button(
                name_of("analytics"),
                FleetView::Chart(Chart {
                    agents: AgentFilter::Fleet(id),
                    ..Chart::default()
                }),
            ),
        ];
        Ok(card.row(edits).row(more).row([
            self.button(
                msg!("button-delete"),
                FleetAction::DeleteFleet { fleet: id },
            ),
            self.back(FleetView::Fleets { page: 1 }),
        ]))
    }
}
