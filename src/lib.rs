//! Adjutant: a self-hosted hub for AI agents that lives in Telegram.
//!
//! Modules are listed from the bottom layer up, and each uses only those above it in this file.
//! The library is internal: what is promised is the command line, settings, chat commands, routes and tools.

// Foundation.
#[macro_use]
mod macros;
pub mod audit;
pub mod backup;
pub mod blobs;
pub mod card;
pub mod clock;
pub mod computer;
pub mod config;
pub mod documents;
pub mod embed;
pub mod engine;
pub mod fetch;
pub mod footprint;
pub mod health;
pub mod ids;
pub mod ledger;
pub mod locale;
pub mod mcp;
pub mod money;
pub mod pdf;
pub mod plot;
pub mod prompts;
pub mod rich;
pub mod secrets;
pub mod shell;
pub mod signing;
pub mod speech;
pub mod stems;
pub mod store;
pub mod text;
pub mod zone;

// Product.
pub mod team;

#[macro_use]
pub mod attention;

pub mod decisions;

pub mod knowledge;

#[macro_use]
pub mod run;

pub mod work;

pub mod chat;

pub mod triggers;

pub mod fleet;

pub mod briefing;
pub mod departure;

pub mod preferences;

pub mod review;

// Entrances.
pub mod hub;

pub mod metrics;

pub mod tools;

#[path = "../bot-commands/mod.rs"]
pub mod bot_commands;

pub mod telegram;
pub mod web;

#[path = "../jobs/mod.rs"]
pub mod jobs;

pub mod service;

pub mod cli;
