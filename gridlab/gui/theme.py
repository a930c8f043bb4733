"""Colours and the style sheet."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

TAB_PADDING = 7


@dataclass(frozen=True)
class Theme:
    paper: str
    panel: str
    ink: str
    soft: str
    line: str
    accent: str
    tint: str
    warning: str
    warning_tint: str
    wall: str
    ramp: tuple[str, ...]
    """From the lowest value through zero to the highest: orange to blue, which colour-blind eyes tell apart."""
    series: tuple[str, ...]
    """After Okabe and Ito's palette."""
    agent: str = "#8e44d6"
    reward: str = "#a85400"
    discount: str = "#c2187c"
    ahead: str = "#087d57"
    """These three are the terms of an update, in its rule, in its numbers and on the grid."""
    feature: str = "#7a6a00"
    """Also of what an update moves through shared features."""
    flag: str = "#f6c945"


LIGHT = Theme(
    paper="#ffffff",
    panel="#f5f6f8",
    ink="#1c2330",
    soft="#5f6b7c",
    line="#d9dde4",
    accent="#1f66c1",
    tint="#e0ebfa",
    warning="#9a5b00",
    warning_tint="#fdf3df",
    wall="#39414f",
    ramp=("#c2500f", "#f5b06e", "#f1f2f4", "#96c2e8", "#2467b3"),
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b5b95", "#7f7f7f"),
)
DARK = Theme(
    paper="#15181e",
    panel="#1e222a",
    ink="#e7eaf0",
    soft="#9aa5b5",
    line="#373e4b",
    accent="#6aaaf7",
    tint="#263a55",
    warning="#f0c066",
    warning_tint="#37301d",
    wall="#8d96a6",
    ramp=("#f59a4a", "#96531f", "#2a2f39", "#285c96", "#74b6f7"),
    series=("#56b4e9", "#f0883e", "#2fc49b", "#e08fbe", "#f0d442", "#8f9bff", "#c0a6e8", "#b0b0b0"),
    agent="#c48af5",
    reward="#ffb454",
    discount="#ff8ac8",
    ahead="#3ddbab",
    feature="#e3d34f",
)


def apply(window: QWidget, theme: Theme, points: float) -> None:
    """Native styles ignore palettes, so the themes need Qt's own."""
    if QApplication.style().name() not in ("fusion", ""):
        QApplication.setStyle("Fusion")
    QApplication.setPalette(palette(theme))
    window.setStyleSheet(style_sheet(theme, points))


def palette(theme: Theme) -> QPalette:
    colours, role = QPalette(QColor(theme.panel), QColor(theme.panel)), QPalette.ColorRole
    for roles, colour in (
        ((role.Base, role.ToolTipBase, role.HighlightedText), theme.paper),
        ((role.AlternateBase, role.Window, role.Button), theme.panel),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), theme.ink),
        ((role.PlaceholderText,), theme.soft),
        ((role.Highlight, role.Link, role.Accent), theme.accent),
    ):
        for one in roles:
            colours.setColor(one, QColor(colour))
    for one in (role.Text, role.WindowText, role.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, one, QColor(140, 146, 157))
    return colours


def style_sheet(t: Theme, points: float) -> str:
    return f"""
    QWidget {{ font-size: {points}pt; }}
    QMainWindow::separator {{ background: {t.line}; width: 1px; height: 1px; }}
    QStatusBar {{ border-top: 1px solid {t.line}; }}
    QStatusBar::item, QScrollArea, QTextBrowser {{ border: none; background: transparent; }}
    QScrollArea QScrollBar:vertical {{ width: 10px; background: transparent; padding-left: 4px; }}
    QScrollArea QScrollBar::handle:vertical {{ background: #8c929d; border-radius: 3px; min-height: 24px; }}
    QScrollArea QScrollBar::add-line, QScrollArea QScrollBar::sub-line {{ height: 0; }}
    QScrollArea QScrollBar::add-page, QScrollArea QScrollBar::sub-page {{ background: transparent; }}
    QDialogButtonBox QPushButton {{ icon-size: 0px; }}
    QMenuBar {{ border-bottom: 1px solid {t.line}; }}
    #stage {{ background: {t.paper}; }}
    QLabel[role="heading"] {{ color: {t.soft}; font-weight: 600; font-size: {points - 1}pt; }}
    QLabel[role="title"] {{ font-weight: 600; font-size: {points + 1.5}pt; }}
    QLabel[role="help"] {{ color: {t.soft}; font-size: {points - 0.5}pt; }}
    QLabel[role="fault"] {{ color: {t.warning}; }}
    QLabel[role="toast"] {{ background: {t.ink}; color: {t.paper}; border-radius: 6px; padding: 8px 12px; }}
    QFrame[role="note"] {{ background: {t.tint}; border-radius: 6px; }}
    QFrame[role="reply"] {{ border: 0 solid {t.accent}; border-left: 3px solid {t.accent}; }}
    QToolButton[role="choice"] {{ background: {t.paper}; }}
    QToolButton[role="choice"]:hover {{ border-color: {t.accent}; }}
    QFrame[role="warning"] {{ background: {t.warning_tint}; border-radius: 6px; }}
    QFrame[role="popup"] {{ background: {t.panel}; border: 1px solid {t.accent}; border-radius: 6px; }}
    Sheet {{ border: 1px solid {t.line}; selection-background-color: {t.tint}; selection-color: {t.ink}; }}
    Sheet QHeaderView::section {{ border: none; background: {t.panel}; color: {t.soft}; padding: 3px; }}
    Sheet QLineEdit {{ padding: 0; border-radius: 0; }}
    QToolButton {{ border: 1px solid transparent; border-radius: 6px; padding: 3px; color: {t.ink}; }}
    QToolButton:hover {{ border-color: {t.line}; }}
    QToolButton:checked, QToolButton:pressed {{ background: {t.tint}; }}
    QToolButton:focus {{ border-color: {t.accent}; }}
    QToolButton:disabled {{ color: #8c929d; }}
    QToolButton[role="link"] {{ color: {t.accent}; background: transparent; padding: 2px 0; }}
    QToolButton[role="link"]:disabled {{ color: #8c929d; }}
    QToolButton[role="chip"] {{ background: {t.warning_tint}; border-color: {t.flag}; padding: 2px 6px; }}
    QToolButton[role="brush"] {{ padding: 1px 0 0 0; font-size: {points - 1.5}pt; }}
    QToolButton[role="tab"] {{ padding: 4px {TAB_PADDING}px; }}
    QToolButton[role="primary"] {{ background: {t.accent}; color: {t.paper}; font-weight: 600; padding: 4px 8px; }}
    QToolButton[role="primary"]:disabled {{ background: {t.line}; color: {t.soft}; }}
    QLineEdit {{ border: 1px solid {t.line}; border-radius: 4px; padding: 2px 4px; background: {t.paper}; }}
    QLineEdit:focus {{ border-color: {t.accent}; }}
    QListWidget, QPlainTextEdit, .QTextEdit {{ border: 1px solid {t.line}; border-radius: 4px; background: {t.paper}; }}
    QCheckBox::indicator:unchecked {{ border: 1px solid {t.soft}; border-radius: 2px; width: 12px; height: 12px; }}
    QMenu {{ border: 1px solid #8c929d; }}
    QFileDialog QToolButton {{ background: {LIGHT.line}; }}
    QSlider::groove:horizontal {{ height: 4px; background: {t.line}; border-radius: 2px; }}
    QSlider::sub-page:horizontal {{ background: {t.accent}; border-radius: 2px; }}
    QSlider::handle:horizontal {{ background: {t.accent}; width: 14px; margin: -5px 0; border-radius: 7px; }}
    QSlider::handle:horizontal:focus {{ background: {t.ink}; }}
    QSlider::handle:horizontal:disabled, QSlider::sub-page:horizontal:disabled {{ background: {t.line}; }}
    """
