//! What the hub makes of an MCP server's tool, which declares nothing that it can rely on.

use super::{Risk, risk::CallAssessment};
use crate::{decisions::Policy, mcp::RemoteTool, run::Exposure};

/// A server's own marks count only when an owner trusts it. Its results may hold anything.
pub fn assess(tool: &RemoteTool, policy: &Policy, has_arguments: bool) -> CallAssessment {
    let only_reads = tool.is_read_only && policy.trusts(&tool.server);
    let risk = if !only_reads {
        Risk::Outside { always_ask: false }
    } else if tool.reaches_out && has_arguments {
        Risk::Query
    } else {
        Risk::ReadOnly
    };
    CallAssessment {
        risk,
        shows: Exposure::BOTH,
        subject: None,
    }
}
