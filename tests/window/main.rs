//! Drives the whole window, with no display.
#![cfg(feature = "gui")]

mod backgammon;
mod classroom;
mod debugger;
mod driver;
mod editing;
mod file_operations;
mod honesty;
mod own_algorithm;
mod playing;
mod results;
