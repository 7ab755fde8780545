//! The arguments by which a model says where work goes.

use anyhow::Result;

use super::{Caller, arguments::non_blank};
use crate::{
    store::Conn,
    team::{Destination, SkillCatalog, Team},
};

/// The names that a model has given for where work should go.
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
        let skill = |name: String| {
            SkillCatalog::read(&caller.hub.config.home, &team)
                .find(&name)
                .map(|skill| skill.name.clone())
        };
        let to = Destination {
            maker: None,
            agent: non_blank(self.agent)
                .map(|name| team.agent(&name))
                .transpose()?,
            computer: non_blank(self.computer)
                .map(|name| team.computer(&name))
                .transpose()?,
            engine: non_blank(self.engine)
                .map(|name| team.engine(&name))
                .transpose()?,
            skill: non_blank(self.skill).map(skill).transpose()?,
        };
        team.must_fit(&to)?;
        Ok(to)
    }
}
