package io.sluice.bench;

import com.google.common.xml.XmlEscapers;
import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;

/** Draws how Sluice stands against each row's peer, as SVG. The scale is logarithmic. */
final class Chart {
    /** Both figures say how many times better than the peer Sluice is, or should be. */
    record Bar(String id, String peer, double advantage, double target) {}

    private static final int WIDTH = 860;
    private static final int TOP = 56;
    private static final int ROW = 26;
    private static final int TIE = 470;
    private static final int PIXELS_PER_DOUBLING = 42;
    private static final double LEAST = 0.25;
    private static final double MOST = 256;
    private static final String MET = "#1f6fb2";
    private static final String MISSED = "#d9822b";

    private final StringBuilder svg = new StringBuilder();

    private Chart() {}

    static String of(List<Bar> bars) {
        Chart chart = new Chart();
        int bottom = TOP + ROW * bars.size();
        chart.frame(bottom);
        for (int i = 0; i < bars.size(); i++) {
            chart.bar(bars.get(i), TOP + ROW * i);
        }
        return chart.svg + "</svg>\n";
    }

    private void frame(int bottom) {
        add("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d'", WIDTH, bottom + 28);
        add("  font-family='sans-serif' font-size='13' fill='#222'>");
        add("<rect width='100%%' height='100%%' fill='white'/>");
        add("<text x='12' y='22' font-weight='bold'>How many times better than the best peer</text>");
        add("<text x='12' y='40'>A black mark is the target. Blue meets it, and orange misses it.</text>");
        for (double times = LEAST; times <= MOST; times *= 4) {
            add("<path d='M%.0f %dV%d' stroke='%s'/>", x(times), TOP, bottom, times == 1 ? "#222" : "#ddd");
            String label = times < 1 ? "1/" + Math.round(1 / times) : Long.toString(Math.round(times));
            add("<text x='%.0f' y='%d' text-anchor='middle'>%s</text>", x(times), bottom + 18, label);
        }
    }

    private void bar(Bar bar, int top) {
        double end = x(bar.advantage());
        String colour = bar.advantage() >= bar.target() ? MET : MISSED;
        add("<text x='12' y='%d'>%s</text>", top + 17, escape(bar.id()));
        add("<text x='170' y='%d' fill='#666'>%s</text>", top + 17, escape(bar.peer()));
        add("<path d='M%d %dH%.0f' stroke='%s' stroke-width='16'/>", TIE, top + ROW / 2, end, colour);
        add("<path d='M%.0f %dv22' stroke='black' stroke-width='2'/>", x(bar.target()), top + 2);
        double label = Math.max(TIE, Math.max(end, x(bar.target()))) + 8;
        add("<text x='%.0f' y='%d'>%.2f</text>", label, top + 17, bar.advantage());
    }

    @FormatMethod
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    private static double x(double times) {
        return TIE + PIXELS_PER_DOUBLING * Math.log(Math.clamp(times, LEAST, MOST)) / Math.log(2);
    }

    private static String escape(String text) {
        return XmlEscapers.xmlContentEscaper().escape(text);
    }
}
