//! Prints the manual's page of parameters.

fn main() {
    print!("{}", puzzlebox::experiment::parameters_page());
}
