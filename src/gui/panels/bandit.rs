//! A bandit's arms: what each really pays, what the agent believes, and how often it has pulled each.

use egui::{Align2, Mesh, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::column::FiniteView;
use crate::format::{count, fixed, significant};
use crate::gui::theme::{self, Palette};
use crate::world::bandit::{Bandit, Payout};

const PULLS_HEIGHT: f32 = 62.0;

pub fn bandit_ui(ui: &mut Ui, agent_view: &FiniteView, bandit: &Bandit, rect: Rect) {
    let (palette, painter, agent) = (Palette::of(ui), ui.painter_at(rect), agent_view.estimates);
    let (colour, font, arms) = (palette.agent(agent_view.index), theme::regular(10.0), bandit.means.len());
    let [mut estimates, mut chances] = [(); 2].map(|()| vec![0.0; arms]);
    agent.action_values(0, &mut estimates);
    agent.behaviour_policy(0, &mut chances);
    let (indices, pulls) = (agent.indices(0), agent_view.watched.visits(0).unwrap_or_default());

    let is_normal = bandit.payout == Payout::Normal;
    let (least, best) = bandit
        .means
        .iter()
        .fold((f64::MAX, f64::MIN), |(least, most), &mean| (least.min(mean), most.max(mean)));
    let margin = (2.3 * bandit.noise.0).max(0.3);
    let (low, high) = if is_normal { (least - margin, best + margin) } else { (-0.04, 1.04) };
    let plot = Rect::from_min_max(
        rect.min + vec2(34.0, 18.0),
        pos2(rect.right(), (rect.bottom() - PULLS_HEIGHT).max(rect.top() + 40.0)),
    );
    let height = |value: f64| {
        egui::lerp(plot.bottom()..=plot.top(), ((value - low) / (high - low)).clamp(0.0, 1.0) as f32)
    };
    let width = plot.width() / arms as f32;

    let step = if is_normal { 10_f64.powf(((high - low) / 1.5).log10().floor()) } else { 0.25 };
    let marks =
        ((low / step).ceil() as i64..=(high / step).floor() as i64).map(|multiple| multiple as f64 * step);
    for mark in marks.step_by(if (high - low) / step * 16.0 > plot.height().into() { 2 } else { 1 }) {
        painter.hline(plot.x_range(), height(mark), Stroke::new(1.0, palette.well));
        painter.text(
            pos2(plot.left() - 4.0, height(mark)),
            Align2::RIGHT_CENTER,
            significant(mark, 3),
            font.clone(),
            palette.muted,
        );
    }
    let mut legend = String::from(if estimates[0].is_nan() {
        "grey: true reward"
    } else {
        "grey: true reward   ● estimate ± 2 s.e."
    });
    legend.extend(indices.iter().map(|(name, _)| format!("   ▽ {name}")));
    painter.text(rect.left_top(), Align2::LEFT_TOP, legend, font.clone(), palette.muted);
    let (bars_top, bars_bottom) = (plot.bottom() + 17.0, rect.bottom() - 14.0);
    painter.text(
        pos2(plot.left() - 4.0, bars_bottom),
        Align2::RIGHT_BOTTOM,
        "pulls",
        font.clone(),
        palette.muted,
    );
    painter.text(
        pos2(plot.left() - 4.0, rect.bottom()),
        Align2::RIGHT_BOTTOM,
        "arm",
        font.clone(),
        palette.muted,
    );

    let most_pulls = pulls.iter().copied().max().unwrap_or(0).max(1);
    let last = agent_view.watched.explanation.as_ref().and_then(|explanation| explanation.experience);
    for (arm, &mean) in bandit.means.iter().enumerate() {
        let (x, tried) = (plot.left() + width * (arm as f32 + 0.5), pulls.get(arm).copied().unwrap_or(0));
        let ground = if mean == best { palette.goal } else { palette.well_hovered };
        if is_normal {
            let mut bell = Mesh::default();
            for (rung, sigmas) in (0..).zip((-14..=14).map(|i| f64::from(i) / 6.0)) {
                let (y, half) = (
                    height(mean + sigmas * bandit.noise.0),
                    width * 0.42 * (-sigmas * sigmas / 2.0).exp() as f32,
                );
                [x - half, x + half].into_iter().for_each(|side| bell.colored_vertex(pos2(side, y), ground));
                (2 * rung..2 * rung + 2)
                    .filter(|_| rung > 0)
                    .for_each(|corner| bell.add_triangle(corner - 2, corner - 1, corner));
            }
            painter.add(bell);
        } else {
            painter.rect_filled(
                Rect::from_two_pos(pos2(x - width * 0.38, height(0.0)), pos2(x + width * 0.38, height(mean))),
                0.0,
                ground,
            );
        }
        painter.hline(
            x - width * 0.4..=x + width * 0.4,
            height(mean),
            Stroke::new(1.3, if mean == best { palette.goal_ink } else { palette.muted }),
        );

        // Two made-up pulls, a win and a loss, keep an arm that has only won from looking certain.
        let chance = (estimates[arm].clamp(0.0, 1.0) * f64::from(tried) + 1.0) / (f64::from(tried) + 2.0);
        let spread = 2.0 * if is_normal { bandit.noise.0 } else { (chance * (1.0 - chance)).sqrt() }
            / f64::from(tried).sqrt();
        if estimates[arm].is_finite() {
            let whisker = height(estimates[arm] + spread)..=height(estimates[arm] - spread);
            (tried > 0).then(|| painter.vline(x, whisker, Stroke::new(1.5, colour)));
            painter.circle(
                pos2(x, height(estimates[arm])),
                (width * 0.14).clamp(1.5, 4.0),
                if tried > 0 { colour } else { palette.card },
                Stroke::new(1.2, colour),
            );
        }
        if let Some((_, indices)) = &indices {
            let tip = pos2(x, height(indices[arm]));
            painter.add(Shape::closed_line(
                vec![tip, tip + vec2(-4.5, -7.0), tip + vec2(4.5, -7.0)],
                Stroke::new(1.2, palette.ink),
            ));
        }
        if let Some(step) = last.filter(|step| step.action == arm) {
            painter.text(
                pos2(x + width * 0.26, height(step.reward)),
                Align2::CENTER_CENTER,
                "✚",
                theme::regular(11.0),
                palette.next,
            );
        }
        let top = egui::lerp(bars_bottom..=bars_top, tried as f32 / most_pulls as f32);
        painter.rect_filled(
            Rect::from_two_pos(pos2(x - width * 0.3, top), pos2(x + width * 0.3, bars_bottom)),
            1.0,
            colour.gamma_multiply(0.6),
        );
        if width >= 20.0 {
            painter.text(pos2(x, top - 1.0), Align2::CENTER_BOTTOM, tried, font.clone(), palette.ink);
            painter.text(pos2(x, rect.bottom()), Align2::CENTER_BOTTOM, arm + 1, font.clone(), palette.muted);
        }
    }

    let response = ui.interact(rect, ui.scope_id().with("arms"), Sense::hover());
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::Role::Image, true, format!("Arms of {}", agent_view.spec.label))
    });
    if let Some(arm) =
        response.hover_pos().map(|pointer| (((pointer.x - plot.left()) / width) as usize).min(arms - 1))
    {
        let index = indices
            .map_or_else(String::new, |(name, indices)| format!("\n{name} {}", fixed(indices[arm], 4)));
        let (mean, estimate, tried) = (
            fixed(bandit.means[arm], 3),
            fixed(estimates[arm], 3),
            count(pulls.get(arm).copied().unwrap_or(0)),
        );
        response.on_hover_text_at_pointer(format!(
            "Arm {}\ntrue mean {mean}\nestimate {estimate}{index}\npulls {tried}\nchance of the next pull {:.1}%",
            arm + 1,
            100.0 * chances[arm]
        ));
    }
}
