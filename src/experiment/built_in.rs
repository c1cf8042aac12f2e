//! The files of `presets/`, in teaching order.

macro_rules! embed {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../presets/", $name, ".ron")))),+]
    };
}

/// Each built-in preset's name and text.
pub const PRESETS: &[(&str, &str)] = embed![
    "puzzle-box",
    "agent-and-environment",
    "three-challenges",
    "value-iteration",
    "policy-iteration",
    "reward-grid",
    "passive-learning",
    "random-walk",
    "you-are-the-predictor",
    "action-values",
    "cliff-walking",
    "cliff-step-size",
    "off-policy",
    "windy-gridworld",
    "frozen-lake",
    "homework-grid",
    "maximization-bias",
    "bandits",
    "gittins",
    "exploration",
    "cliff-glie",
    "greedy-agent",
    "model-based",
    "dyna-maze",
    "changing-maze",
    "batch-learning",
    "n-step-walk",
    "eligibility-traces",
    "lambda-walk",
    "dopamine",
    "actor-critic",
    "short-corridor",
    "linear-features",
    "coarse-coding",
    "tile-coding",
    "mountain-car",
    "radial-basis",
    "time-to-goal",
    "acrobot",
    "baird",
    "cart-pole-dqn",
    "td-gammon",
];

/// The one that the window opens with.
pub const DEFAULT: &str = "cliff-walking";
