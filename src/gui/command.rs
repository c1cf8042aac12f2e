//! Everything that the user can ask for. One list of actions feeds the menus, the keys and the help.

use std::path::PathBuf;

use egui::{Key, KeyboardShortcut, Modifiers};

use super::dialogs::FileKind;
use super::exporting::Export;
use super::playback::Speed;
use crate::experiment::{Assignments, Preset};
use crate::run::Moment;
use crate::worker::player::CursorMove;
use crate::world::Grid;

/// What a panel asks of the app.
pub enum Command {
    Act(Action),
    /// Opens a built-in preset or a file, after asking about unsaved changes.
    Open(PathBuf),
    /// Sets parameters, from the start or from the cursor.
    Set(Assignments),
    /// Replaces the grid's map and letters, from the start or from the cursor.
    EditGrid(Box<Grid>),
    /// Any other edit. It always applies from the start.
    Edit(Box<dyn FnOnce(&mut Preset)>),
    /// Presses the lesson's button in this position, or releases it.
    Try(usize),
    Seek(Moment),
    CursorMove(CursorMove),
    /// The user's own choice of action.
    Drive(usize),
    SetSpeed(Speed),
    SetTheme(egui::ThemePreference),
    ForgetOldFuture,
    PasteMap,
    /// Opens the form that says how the open file is read.
    AskHowToRead,
    PastePosition,
    /// Asks for a file of this kind, and takes it into the open preset.
    Import(FileKind),
    Export(Export),
    CancelExport,
    /// Asks for the path that a dialog did not give.
    TypePath,
    /// Saves an agent's transitions as a log.
    ExportLog(usize),
}

impl Command {
    pub fn edit(edit: impl FnOnce(&mut Preset) + 'static) -> Self {
        Self::Edit(Box::new(edit))
    }
}

/// Declares the actions, each with its label, its key and its tooltip.
macro_rules! actions {
    ($($name:ident: $label:literal, $modifiers:expr, $key:ident, $help:literal;)+) => {
        /// A command that needs no details, and so can have a menu entry and a key.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action {
            $(#[doc = $help] $name),+
        }

        impl Action {
            pub const ALL: &[Self] = &[$(Self::$name),+];

            pub fn label(self) -> &'static str {
                [$($label),+][self as usize]
            }

            pub fn help(self) -> &'static str {
                [$($help),+][self as usize]
            }

            pub fn shortcut(self) -> KeyboardShortcut {
                [$(KeyboardShortcut::new($modifiers, Key::$key)),+][self as usize]
            }
        }
    };
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);

actions! {
    Play: "Play or pause", PLAIN, Space, "Start or stop the watched run";
    Step: "Step", PLAIN, ArrowRight, "Take one step";
    StepBack: "Step back", PLAIN, ArrowLeft, "Take back one step";
    NextEpisode: "Next episode", SHIFT, ArrowRight, "Go to the end of this episode or sweep, or of the next";
    PreviousEpisode: "Previous episode", SHIFT, ArrowLeft, "Go to the end of the episode or sweep before";
    RunToEnd: "Run to the end", PLAIN, End, "Finish the run at full speed";
    Restart: "Restart", PLAIN, Home, "Go back to before the first step";
    Faster: "Faster", PLAIN, CloseBracket, "Play faster";
    Slower: "Slower", PLAIN, OpenBracket, "Play more slowly";
    Drive: "Take the controls", PLAIN, D, "Choose the agents' moves with the arrow or number keys, while they learn from them; or play backgammon";
    New: "New", CTRL, N, "Start a lesson of your own, from an empty room";
    Open: "Open…", CTRL, O, "Open a preset, a text map, a transition table or a CSV log";
    Save: "Save", CTRL, S, "Save the preset";
    SaveAs: "Save As…", CTRL_SHIFT, S, "Save the preset under a new name";
    Export: "Export…", CTRL, E, "Save a panel as a picture, an animation or data, or copy it";
    Quit: "Quit", CTRL, Q, "Close the window";
    Undo: "Undo", CTRL, Z, "Take back the last edit";
    Redo: "Redo", CTRL_SHIFT, Z, "Make the edit again";
    EditMap: "Edit map", PLAIN, E, "Paint the world, while its exact solution follows";
    FromHere: "Changes apply from here", PLAIN, H, "Switch between editing the whole run and editing from the cursor on";
    EditLesson: "Edit the lesson…", CTRL, T, "Write the title, the text and the buttons";
    KeepPicture: "Open on this picture", CTRL, P, "Make the preset open at this moment, with these panels";
    Gallery: "All lessons…", CTRL, L, "Search the lessons, or find one by its algorithm";
    NextLesson: "Next lesson", PLAIN, PageDown, "Open the next built-in lesson";
    PreviousLesson: "Previous lesson", PLAIN, PageUp, "Open the built-in lesson before";
    NextLayer: "Next values layer", PLAIN, L, "Show the next of Q, V, policy, truth, error and visits";
    Inspect: "Enlarge the last update", PLAIN, I, "Show the update with its pseudocode, probabilities and backup diagram";
    ToggleSetup: "Show the set-up", CTRL, B, "Show or hide the panel on the left";
    NextPanel: "Enlarge the next panel", PLAIN, N, "Fill the window with each panel in turn";
    Present: "Present", PLAIN, F5, "Large type on the whole screen, without the set-up";
    ToggleTheme: "Light or dark", PLAIN, T, "Switch between the light and the dark theme";
    Leave: "Back to the lesson", PLAIN, Escape, "Leave the enlarged panel, the map editor, the controls or the presentation";
    Help: "Keys", PLAIN, F1, "List the keyboard shortcuts";
    About: "About", SHIFT, F1, "The version, and the licences";
}

impl Action {
    /// Its shortcut, as it is printed on the keys.
    pub(super) fn keys(self, ctx: &egui::Context) -> String {
        ctx.format_shortcut(&self.shortcut()).replace("OpenBracket", "[").replace("CloseBracket", "]")
    }

    /// The actions whose keys were pressed. A focused control keeps the plain keys, and a text box its undo.
    pub(super) fn pressed(ctx: &egui::Context) -> Vec<Self> {
        let (has_focus, is_typing) = (ctx.egui_wants_keyboard_input(), ctx.text_edit_focused());
        let is_free = |action: &Self| match action {
            Self::Undo | Self::Redo => !is_typing,
            Self::Leave if egui::Popup::is_any_open(ctx) => false,
            Self::Present | Self::Help | Self::About => true,
            _ => action.shortcut().modifiers.command || !has_focus,
        };
        // A shortcut also matches with Shift added, so those that name Shift get the first turn.
        let mut actions: Vec<Self> = Self::ALL.iter().copied().filter(is_free).collect();
        actions.sort_by_key(|action| !action.shortcut().modifiers.shift);
        let presses = |action: Self| {
            let KeyboardShortcut { modifiers, logical_key } = action.shortcut();
            std::iter::repeat_n(
                action,
                ctx.input_mut(|input| input.count_and_consume_key(modifiers, logical_key)),
            )
        };
        actions.into_iter().flat_map(presses).collect()
    }

    /// Its tooltip, with its key.
    pub(super) fn tooltip(self, ctx: &egui::Context) -> String {
        format!("{} ({})", self.help(), self.keys(ctx))
    }
}
