//! Tests of everything below the window, through the library and through the binary.

mod backgammon;
mod catalogue;
mod classroom;
mod commands;
mod exploration;
mod files;
mod generalization;
mod imports;
mod layers;
mod lessons;
mod limits;
mod logs;
mod measuring;
mod models;
mod planning;
mod prediction;
mod remedies;
mod settings;
mod solver;
mod statistics;
mod support;
mod sweeps;
mod td;
mod workers;
mod worlds;
