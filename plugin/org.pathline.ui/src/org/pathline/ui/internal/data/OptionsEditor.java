package org.pathline.ui.internal.data;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.CTabFolder;
import org.eclipse.swt.custom.CTabItem;
import org.eclipse.swt.layout.FillLayout;
import org.eclipse.swt.widgets.Composite;
import org.pathline.core.CaptureSettings;
import org.pathline.ui.internal.Icon;
import org.pathline.ui.internal.Messages;

/** Edits every capture option but the counters. A dialog or a launch tab holds it. */
public final class OptionsEditor extends SettingsEditor {
    private static final int TAB_PADDING = 10;

    private final List<OptionPage> pages = new ArrayList<>();
    private final CTabFolder tabs;
    private final Runnable onChange;
    private CaptureSettings shown = CaptureSettings.DEFAULT;
    private boolean isFilling = true;

    /** The subject is what is profiled: the scope, and the command with its folder, environment and user. */
    public OptionsEditor(Composite parent, boolean withSubject, Runnable onChange) {
        super(parent);
        this.onChange = onChange;
        setLayout(new FillLayout());
        tabs = new CTabFolder(this, SWT.BORDER | SWT.FLAT);
        add(Messages.get("options.page.target"), Icon.TARGET, new TargetPage(tabs, this::changed));
        if (withSubject) {
            add(Messages.get("options.page.program"), Icon.COMMAND, new ProgramPage(tabs, this::changed));
        }
        add(Messages.get("options.page.sampling"), Icon.OPTIONS, new SamplingPage(tabs, this::changed));
        add(Messages.get("options.page.images"), Icon.CODE, new ImagesPage(tabs, this::changed));
        tabs.setSelection(0);
        tabs.setTabHeight(tabs.getTabHeight() + TAB_PADDING);
        show(shown);
    }

    private void add(String title, Icon icon, OptionPage page) {
        CTabItem tab = new CTabItem(tabs, SWT.NONE);
        tab.setText(title + "  ");
        tab.setData(icon);
        tab.setControl(page);
        pages.add(page);
    }

    @Override
    public void show(CaptureSettings settings) {
        shown = settings;
        isFilling = true;
        pages.forEach(page -> page.show(settings));
        adapt();
    }

    /** What was shown, with the edits. */
    public CaptureSettings settings() {
        return applyTo(shown);
    }

    @Override
    public CaptureSettings applyTo(CaptureSettings settings) {
        CaptureSettings result = settings;
        for (OptionPage page : pages) {
            result = page.applyTo(result);
        }
        return result;
    }

    @Override
    public String problem() {
        CaptureSettings settings = settings();
        return pages.stream().map(page -> page.problem(settings)).filter(Objects::nonNull).findFirst().orElse(null);
    }

    private void changed() {
        if (!isFilling) {
            adapt();
            onChange.run();
        }
    }

    private void adapt() {
        isFilling = true;
        for (OptionPage page : pages) {
            page.adapt(settings());
            page.explain(settings());
            page.layout();
        }
        isFilling = false;
        for (CTabItem tab : tabs.getItems()) {
            boolean isWrong = ((OptionPage) tab.getControl()).problem(settings()) != null;
            tab.setImage((isWrong ? Icon.WARNING : (Icon) tab.getData()).image());
        }
    }
}
