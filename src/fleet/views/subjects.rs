//! The list from which a person chooses whom a chart is of.

use anyhow::Result;

use super::{Chart, FleetView, ViewContext, context::ListRow};
use crate::{
    display::card::{Card, ListPage},
    fleet::{snapshot::FleetSnapshot, totals::AgentFilter},
    store::{Conn, ids::ComputerId},
    team::{Fleet, Team},
    wording::locale::Msg,
};

pub(super) struct SubjectListData {
    page: ListPage,
    /// The subjects on this page, each with its name.
    subjects: Vec<(AgentFilter, Msg)>,
}

impl SubjectListData {
    pub async fn read(conn: &mut Conn, page: i64) -> Result<SubjectListData> {
        let fleets = Fleet::all(conn).await?;
        let computers = Team::load(conn).await?.computers;
        let snapshot = FleetSnapshot::take(conn).await?;
        let mut all = vec![AgentFilter::All];
        all.extend(fleets.iter().map(|fleet| AgentFilter::Fleet(fleet.id)));
        all.push(AgentFilter::Computer(ComputerId::HUB));
        all.extend(
            computers
                .iter()
                .map(|computer| AgentFilter::Computer(computer.id)),
        );
        all.extend(
            snapshot
                .deployed()
                .map(|agent| AgentFilter::Agent(agent.id)),
        );

        let page = ListPage::of(page, all.len() as i64);
        let mut subjects = Vec::new();
        for agents in page.slice(&all) {
            subjects.push((*agents, agents.name(conn).await?));
        }
        Ok(SubjectListData { page, subjects })
    }

    pub fn lay_out(self, ctx: &ViewContext, chart: Chart) -> Card {
        let row = |(agents, name)| {
            let icon = match agents {
                AgentFilter::All | AgentFilter::Fleet(_) => "👥",
                AgentFilter::Computer(_) => "🖥",
                AgentFilter::Agent(_) => "🤖",
            };
            let opens = FleetView::Chart(Chart { agents, ..chart });
            ListRow::new(format!("{icon} {}", ctx.text(name)), opens)
        };
        let rows = self.subjects.into_iter().map(row).collect();
        let heading = ctx.card(msg!("chart-subjects", total = self.page.total));
        ctx.with_list(heading, self.page, rows, |page| FleetView::Subjects {
            chart,
            page,
        })
    }
}
