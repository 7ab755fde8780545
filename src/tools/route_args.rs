//! The arguments by which a model says where work goes.

use anyhow::Result;

use super::Caller;
use crate::{
    store::Conn,
    team::{Destination, SkillCatalog, Team},
};

pub struct RouteArgs {
    pub agent: Option<String>,
    pub computer: Option<String>,
    pub engine: Option<String>,
    pub skill: Option<String>,
}

impl RouteArgs {
    /// An unknown name is refused with the choices.
    pub async fn resolve(self, caller: Caller<'_>, conn: &mut Conn) -> Result<Destination> {
        let team = Team::load(conn).await?;
        let given = |name: Option<String>| name.filter(|name| !name.trim().is_empty());
        let skill = |name: String| {
            SkillCatalog::read(&caller.hub.config.home, &team)
                .find(&name)
                .map(|skill| skill.name.clone())
        };
        let to = Destination {
            maker: None,
            agent: given(self.agent)
                .map(|name| team.agent(&name))
                .transpose()?,
            computer: given(self.computer)
                .map(|name| team.computer(&name))
                .transpose()?,
            engine: given(self.engine)
                .map(|name| team.engine(&name))
                .transpose()?,
            skill: given(self.skill).map(skill).transpose()?,
        };
        Ok(team.must_fit(&to).map(|()| to)?)
    }
}
