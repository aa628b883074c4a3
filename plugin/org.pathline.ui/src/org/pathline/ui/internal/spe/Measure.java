package org.pathline.ui.internal.spe;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

import org.pathline.core.Selection;
import org.pathline.ui.internal.Messages;

/** What can be summed over SPE's operations. Each is a column, and can drive the heat. */
public enum Measure {
    TOTAL_LATENCY(Group.LATENCY), ISSUE_LATENCY(Group.LATENCY), TRANSLATION_LATENCY(Group.LATENCY),
    L1D_ACCESS(Group.CACHES), L1D_MISS(Group.CACHES), LLC_ACCESS(Group.CACHES), LLC_MISS(Group.CACHES),
    TLB_ACCESS(Group.CACHES), TLB_MISS(Group.CACHES), REMOTE_ACCESS(Group.CACHES), MISALIGNED(Group.CACHES),
    BRANCHES(Group.BRANCHES), NOT_TAKEN(Group.BRANCHES), MISPREDICTED(Group.BRANCHES),
    LOADS(Group.KINDS), STORES(Group.KINDS), OTHERS(Group.KINDS), ATOMICS(Group.KINDS), VECTORS(Group.KINDS),
    RETIRED(Group.KINDS), SPECULATIVE(Group.KINDS), EXCEPTIONS(Group.KINDS),
    FROM_L1D(Group.ORIGINS), FROM_L2(Group.ORIGINS), FROM_PEER_CORE(Group.ORIGINS), FROM_CLUSTER(Group.ORIGINS),
    FROM_SYSTEM_CACHE(Group.ORIGINS), FROM_PEER_CLUSTER(Group.ORIGINS), FROM_REMOTE(Group.ORIGINS),
    FROM_DRAM(Group.ORIGINS);

    /** The name of the data source. */
    public static final String SOURCE = "spe";

    /** A submenu of columns. */
    enum Group {
        LATENCY, CACHES, BRANCHES, KINDS, ORIGINS;

        String title() {
            return Messages.get("spe.group." + name().toLowerCase(Locale.ROOT));
        }
    }

    private final Group group;

    Measure(Group group) {
        this.group = group;
    }

    /** The one that a selection's costs are in, if any. */
    public static Optional<Measure> of(Selection selection) {
        return Arrays.stream(values()).filter(each -> each.source().equals(selection.source())).findFirst();
    }

    /** The one that a column shows, or that its ratio, mean or histogram is made of. */
    static Optional<Measure> behind(String column) {
        String stem = column.replaceFirst("_(percent|mean|histogram)$", "");
        return Arrays.stream(values()).filter(each -> each.column().equals(stem)).findFirst();
    }

    String column() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The data source whose costs are this measure. */
    String source() {
        return SOURCE + ":" + column();
    }

    public String title() {
        return Messages.get("spe." + column());
    }

    String help() {
        return Messages.get("spe." + column() + ".help");
    }

    Group group() {
        return group;
    }
}
