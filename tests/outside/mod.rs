//! Reading the web, and MCP servers.

pub mod addresses;
pub mod fetching;
pub mod mcp;
