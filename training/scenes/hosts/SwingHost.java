import java.awt.*;
import java.io.*;
import java.util.*;
import java.util.List;
import javax.swing.*;
import javax.swing.plaf.metal.*;
import javax.swing.text.JTextComponent;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.xml.sax.InputSource;

/** Builds plans with Swing. A look is Metal, Steel, Nimbus or Motif. */
public class SwingHost {
    static Element plan;
    static JFrame window;
    static int scale;
    static final List<String> found = new ArrayList<>();
    static final List<JComponent> fields = new ArrayList<>();

    static List<Element> children(Element node) {
        var all = new ArrayList<Element>();
        for (var child = node.getFirstChild(); child != null; child = child.getNextSibling()) all.add((Element) child);
        return all;
    }

    static int number(Element node, String name) {
        return node.hasAttribute(name) ? Integer.parseInt(node.getAttribute(name)) : 0;
    }

    static JPanel panel(Element node) {
        var made = new JPanel(new GridBagLayout());
        var place = new GridBagConstraints();
        boolean row = node.getTagName().equals("row");
        int gap = number(plan, "gap") / 2;
        place.insets = row ? new Insets(0, gap, 0, gap) : new Insets(gap, 2, gap, 2);
        place.fill = GridBagConstraints.HORIZONTAL;
        if (row) place.gridy = 0; else place.gridx = 0;
        for (var child : children(node)) {
            boolean column = child.getTagName().equals("column");
            place.weightx = !row || column || child.hasAttribute("grow") ? 1 : 0;
            place.anchor = column ? GridBagConstraints.NORTH : GridBagConstraints.WEST;
            made.add(build(child), place);
        }
        place.weightx = 0.01;
        place.weighty = row ? 0 : 1;
        made.add(Box.createGlue(), place);
        return made;
    }

    static JComponent scrolled(JComponent inside, int height) {
        var made = new JScrollPane(inside);
        made.setPreferredSize(new Dimension(200, height));
        return made;
    }

    static JComponent build(Element node) {
        String text = node.getAttribute("text");
        String[] items = node.getAttribute("items").split("\\|");
        int level = number(node, "level"), chosen = number(node, "chosen");
        String[][] rows = children(node).stream().map(item -> item.getAttribute("cells").split("\\|")).toArray(String[][]::new);
        JComponent made = switch (node.getTagName()) {
            case "row", "column", "window" -> panel(node);
            case "group" -> {
                var group = panel(node);
                group.setBorder(BorderFactory.createTitledBorder(text));
                yield group;
            }
            case "tabs" -> {
                var tabs = new JTabbedPane();
                for (int n = 0; n < items.length; n++) tabs.add(items[n], n == chosen ? panel(node) : new JPanel());
                tabs.setSelectedIndex(chosen);
                yield tabs;
            }
            case "menubar" -> {
                var bar = new JMenuBar();
                for (var name : items) bar.add(new JMenu(name));
                yield bar;
            }
            case "toolbar" -> {
                var bar = new JToolBar();
                for (var child : children(node)) bar.add(build(child));
                yield bar;
            }
            case "tool" -> new JButton(new ImageIcon(node.getAttribute("icon")));
            case "label" -> new JLabel(text);
            case "image" -> new JLabel(new ImageIcon(node.getAttribute("icon")));
            case "button" -> new JButton(text);
            case "check", "switch" -> new JCheckBox(text, node.hasAttribute("checked"));
            case "radio" -> new JRadioButton(text, node.hasAttribute("checked"));
            case "entry" -> node.hasAttribute("masked") ? new JPasswordField(text) : new JTextField(text);
            case "area" -> scrolled(new JTextArea((text + "\n").repeat(level / 20)), 50 + level);
            case "combo" -> {
                var combo = new JComboBox<>(items);
                combo.setEditable(node.hasAttribute("editable"));
                yield combo;
            }
            case "spin" -> new JSpinner(new SpinnerNumberModel(level, 0, 100, 1));
            case "slider" -> new JSlider(0, 100, level);
            case "progress" -> new JProgressBar(new DefaultBoundedRangeModel(level, 0, 0, 100));
            case "rule" -> new JSeparator();
            case "table" -> scrolled(new JTable(rows, node.getAttribute("heads").split("\\|")), number(node, "height"));
            default -> {
                var list = new JList<>(Arrays.stream(rows).map(row -> row[0]).toArray());
                list.setSelectedIndex(chosen - 1);
                yield scrolled(list, number(node, "height"));
            }
        };
        var size = made.getPreferredSize();
        if (number(node, "width") > size.width) made.setPreferredSize(new Dimension(number(node, "width"), size.height));
        made.setEnabled(!node.hasAttribute("disabled") || made instanceof JScrollPane);
        if (made instanceof JTextField && made.isEnabled()) fields.add(made);
        return made;
    }

    static String onScreen(Component widget, Rectangle box) {
        var corner = widget.getLocationOnScreen();
        return List.of((corner.x + box.x) * scale, (corner.y + box.y) * scale, box.width * scale, box.height * scale).toString();
    }

    /** A role that ends in ? is optional. */
    static void add(String role, Component widget, Rectangle box, boolean checked) {
        var states = new ArrayList<String>();
        if (checked) states.add("\"checked\"");
        if (!widget.isEnabled()) states.add("\"disabled\"");
        if (widget.hasFocus()) states.add("\"focused\"");
        if (widget instanceof JPasswordField) states.add("\"masked\"");
        found.add("{\"role\":\"%s\",\"box\":%s,\"states\":%s,\"optional\":%s}"
            .formatted(role.replace("?", ""), onScreen(widget, box), states, role.endsWith("?")));
    }

    static void walk(Component widget) {
        if (!widget.isShowing()) return;
        var whole = new Rectangle(widget.getSize());
        if (widget instanceof JCheckBox || widget instanceof JRadioButton) {
            var tick = (JToggleButton) widget;
            var insets = tick.getInsets();
            int label = tick.getFontMetrics(tick.getFont()).stringWidth(tick.getText()) + tick.getIconTextGap();
            int width = tick.getPreferredSize().width - insets.left - insets.right - label;
            add(tick instanceof JCheckBox ? "checkbox" : "radio", tick, new Rectangle(insets.left, 0, width, whole.height), tick.isSelected());
        } else if (widget instanceof JButton || widget instanceof JToggleButton) {
            var button = (AbstractButton) widget;
            add("button", button, whole, false);
            if (button.getIcon() != null) {
                int side = button.getIcon().getIconWidth();
                add("icon", button, new Rectangle((whole.width - side) / 2, (whole.height - side) / 2, side, side), false);
            }
        } else if (widget instanceof JComboBox || widget instanceof JSpinner) {
            add(widget instanceof JSpinner ? "textbox" : "combobox", widget, whole, false);
            add("icon?", widget, new Rectangle(whole.width - 24, 0, 24, whole.height), false);
        } else if (widget instanceof JTextField) add("textbox", widget, whole, false);
        else if (widget instanceof JSlider) add("slider", widget, whole, false);
        else if (widget instanceof JScrollBar) add("scrollbar", widget, whole, false);
        else if (widget instanceof JLabel label && label.getIcon() != null) add("icon", widget, whole, false);
        else if (widget instanceof Container parent) {
            if (widget instanceof JScrollPane pane) {
                var view = pane.getViewport().getView();
                add(view instanceof JTable ? "table" : view instanceof JTextComponent ? "textbox" : "list", pane, whole, false);
            }
            if (widget instanceof JTabbedPane tabs)
                for (int n = 0; n < tabs.getTabCount(); n++) add("tab", tabs, tabs.getBoundsAt(n), n == tabs.getSelectedIndex());
            for (var child : parent.getComponents()) walk(child);
        }
    }

    static void show() {
        fields.clear();
        var content = build(plan);
        var size = content.getPreferredSize();
        content.setSize(Math.max(size.width + 8, window.getWidth()), Math.max(size.height + 8, window.getHeight()));
        window.getContentPane().removeAll();
        window.add(content);
        window.validate();
        window.repaint();
        if (!fields.isEmpty()) fields.get(number(plan, "seed") % fields.size()).requestFocusInWindow();
    }

    public static void main(String[] arguments) throws Exception {
        scale = Integer.parseInt(arguments[1]);
        System.setProperty("sun.java2d.uiScale", arguments[1]);
        System.setProperty("awt.useSystemAAFontSettings", arguments[0].equals("Steel") ? "off" : "on");
        if (arguments[0].equals("Steel")) MetalLookAndFeel.setCurrentTheme(new DefaultMetalTheme());
        for (var look : UIManager.getInstalledLookAndFeels())
            if (look.getName().endsWith(arguments[0])) UIManager.setLookAndFeel(look.getClassName());
        window = new JFrame();
        window.setUndecorated(true);
        window.setLayout(null);
        window.setBounds(0, 0, Integer.parseInt(arguments[2]), Integer.parseInt(arguments[3]));
        window.setVisible(true);
        Thread.sleep(600);
        var reader = DocumentBuilderFactory.newInstance().newDocumentBuilder();
        for (var lines = new Scanner(System.in); lines.hasNextLine(); ) {
            plan = reader.parse(new InputSource(new StringReader(lines.nextLine()))).getDocumentElement();
            EventQueue.invokeAndWait(SwingHost::show);
            Thread.sleep(150);
            EventQueue.invokeAndWait(() -> {
                var pane = window.getRootPane();
                pane.paintImmediately(pane.getBounds());
                Toolkit.getDefaultToolkit().sync();
                found.clear();
                walk(pane);
                System.out.printf("{\"window\":%s,\"controls\":%s}%n", onScreen(pane, pane.getBounds()), found);
            });
        }
        System.exit(0);
    }
}
