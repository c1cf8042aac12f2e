//! Tests of everything below the window, through the library and through the binary.

mod catalogue;
mod commands;
mod files;
mod lessons;
mod planning;
mod solver;
mod statistics;
mod support;
mod td;
mod workers;
mod worlds;
