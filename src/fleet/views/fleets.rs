//! `/fleets`: the groups, and one group's members by computer.

use std::collections::HashSet;

use anyhow::Result;

use super::{FleetAction, FleetView, ViewContext, command_label, context::ListRow};
use crate::{
    display::card::{Card, ListPage},
    fleet::{
        snapshot::{AgentSnapshot, FleetSnapshot},
        totals::AgentFilter,
    },
    store::{
        Conn,
        ids::{AgentId, ComputerId, FleetId},
    },
    team::Fleet,
    wording::locale::Msg,
};

/// A fleet, and the agents that are in it.
struct FleetMembers {
    id: FleetId,
    name: Msg,
    members: HashSet<AgentId>,
}

impl FleetMembers {
    async fn read(conn: &mut Conn, fleet: &Fleet) -> Result<FleetMembers> {
        Ok(FleetMembers {
            id: fleet.id,
            name: msg!("as-is", text = &fleet.name),
            members: fleet.members(conn).await?.into_iter().collect(),
        })
    }

    fn deployed<'c>(&self, snapshot: &'c FleetSnapshot) -> Vec<&'c AgentSnapshot> {
        snapshot
            .deployed()
            .filter(|agent| self.members.contains(&agent.id))
            .collect()
    }
}

/// A group's name, its size, and how many of it are in trouble.
fn group_line(ctx: &ViewContext, name: Msg, members: &[&AgentSnapshot]) -> String {
    let troubled = members.iter().filter(|agent| agent.state().is_trouble());
    ctx.text(msg!(
        "fleet-row",
        name = name,
        count = members.len(),
        troubled = troubled.count()
    ))
}

pub(super) struct FleetListData {
    page: ListPage,
    /// The fleets on this page.
    fleets: Vec<FleetMembers>,
    snapshot: FleetSnapshot,
}

impl FleetListData {
    pub async fn read(conn: &mut Conn, page: i64) -> Result<FleetListData> {
        let all = Fleet::all(conn).await?;
        let page = ListPage::of(page, all.len() as i64);
        let mut fleets = Vec::new();
        for fleet in page.slice(&all) {
            fleets.push(FleetMembers::read(conn, fleet).await?);
        }
        let snapshot = FleetSnapshot::take(conn).await?;
        Ok(FleetListData {
            page,
            fleets,
            snapshot,
        })
    }

    pub fn lay_out(&self, ctx: &ViewContext) -> Card {
        let row = |fleet: &FleetMembers| {
            let text = group_line(ctx, fleet.name.clone(), &fleet.deployed(&self.snapshot));
            ListRow::new(text, FleetView::fleet(fleet.id))
        };
        let rows = self.fleets.iter().map(row).collect();
        let heading = ctx.card(msg!("fleets", total = self.page.total));
        let card = ctx.with_list(heading, self.page, rows, |page| FleetView::Fleets { page });
        card.row([
            ctx.button(msg!("button-add"), FleetAction::NameFleet { fleet: None }),
            ctx.back(FleetView::Overview),
        ])
    }
}

pub(super) struct FleetData {
    fleet: FleetMembers,
    snapshot: FleetSnapshot,
}

impl FleetData {
    pub async fn read(conn: &mut Conn, id: FleetId) -> Result<FleetData> {
        let fleet = Fleet::load(conn, id).await?;
        Ok(FleetData {
            fleet: FleetMembers::read(conn, &fleet).await?,
            snapshot: FleetSnapshot::take(conn).await?,
        })
    }

    /// `open` is the computer whose members are shown.
    pub fn lay_out(&self, ctx: &ViewContext, open: Option<ComputerId>, page: i64) -> Card {
        let fleet = self.fleet.id;
        let mut members = self.fleet.deployed(&self.snapshot);
        members.sort_by_key(|agent| (agent.computer_id(), agent.state()));
        let mut card = Card::new(group_line(ctx, self.fleet.name.clone(), &members)).line("");
        if members.is_empty() {
            card = card.line(ctx.text(msg!("fleet-empty")));
        }
        let rows = self.rows(ctx, &members, open);
        let page = ListPage::of(page, rows.len() as i64);
        let rows = page.slice(&rows).to_vec();
        card = ctx.with_list(card, page, rows, |page| FleetView::Fleet {
            fleet,
            open,
            page,
        });
        self.with_buttons(ctx, card)
    }

    /// A row for each computer, which folds or unfolds the rows of its members.
    fn rows(
        &self,
        ctx: &ViewContext,
        members: &[&AgentSnapshot],
        open: Option<ComputerId>,
    ) -> Vec<ListRow> {
        let mut rows = Vec::new();
        for group in members.chunk_by(|one, other| one.computer_id() == other.computer_id()) {
            let computer = group[0].computer_id();
            let is_open = open == Some(computer);
            let arrow = if is_open { '▾' } else { '▸' };
            let line = group_line(ctx, group[0].computer_label(), group);
            let toggled = FleetView::Fleet {
                fleet: self.fleet.id,
                open: (!is_open).then_some(computer),
                page: rows.len() as i64 / ListPage::SIZE + 1,
            };
            rows.push(ListRow::new(format!("{arrow} {line}"), toggled));
            if is_open {
                rows.extend(group.iter().map(|agent| {
                    ListRow::new(
                        ctx.text(agent.headline()),
                        FleetView::Agent { agent: agent.id },
                    )
                }));
            }
        }
        rows
    }

    fn with_buttons(&self, ctx: &ViewContext, card: Card) -> Card {
        let fleet = self.fleet.id;
        let membership = [true, false].map(|joins| {
            let label = msg!("button-members-change", joins = joins);
            ctx.button(label, FleetAction::Members { fleet, joins })
        });
        let rename = FleetAction::NameFleet { fleet: Some(fleet) };
        let chart = FleetView::chart_of(AgentFilter::Fleet(fleet));
        let more = [
            ctx.button(msg!("button-rename"), rename),
            ctx.button(msg!("button-policy"), FleetAction::FleetPolicy { fleet }),
            ctx.button(command_label("analytics"), chart),
        ];
        card.row(membership).row(more).row([
            ctx.button(msg!("button-delete"), FleetAction::DeleteFleet { fleet }),
            ctx.back(FleetView::Fleets { page: 1 }),
        ])
    }
}
