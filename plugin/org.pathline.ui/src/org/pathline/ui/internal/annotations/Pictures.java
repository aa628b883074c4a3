package org.pathline.ui.internal.annotations;

import java.awt.color.CMMException;
import java.awt.image.BufferedImage;
import java.awt.image.RasterFormatException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.Optional;

import javax.imageio.ImageIO;
import javax.imageio.ImageReadParam;
import javax.imageio.ImageReader;
import javax.imageio.stream.ImageInputStream;
import javax.imageio.stream.MemoryCacheImageInputStream;

import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.graphics.PaletteData;
import org.pathline.core.PathlineException;
import org.pathline.core.Query;
import org.pathline.core.Row;
import org.pathline.core.View;
import org.pathline.ui.internal.report.Queries;

/**
 * Decodes image annotations, which come from an untrusted program. It uses Java's own readers, since those of SWT run
 * the desktop's native plug-ins and cannot tell a size before they allocate it.
 */
final class Pictures {
    private static final long MOST_PIXELS = 1 << 24;

    private Pictures() {
    }

    /** Thinned out to about {@code longestSide} pixels, if it is larger. Empty if it is broken or too large. */
    static Optional<ImageData> load(Queries queries, long number, int longestSide) throws PathlineException {
        Row file = queries.run(new Query(View.PICTURE).node(number)).get(0);
        Iterator<ImageReader> readers = ImageIO.getImageReadersByFormatName(file.text("format"));
        if (!readers.hasNext()) {
            return Optional.empty();
        }
        ImageReader reader = readers.next();
        byte[] bytes = HexFormat.of().parseHex(file.text("data"));
        try (ImageInputStream input = new MemoryCacheImageInputStream(new ByteArrayInputStream(bytes))) {
            reader.setInput(input, true, true);
            if ((long) reader.getWidth(0) * reader.getHeight(0) > MOST_PIXELS) {
                return Optional.empty();
            }
            int step = Math.max(1, Math.max(reader.getWidth(0), reader.getHeight(0)) / longestSide);
            ImageReadParam thinning = reader.getDefaultReadParam();
            thinning.setSourceSubsampling(step, step, 0, 0);
            return Optional.of(convert(reader.read(0, thinning)));
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException | NegativeArraySizeException
                | ArithmeticException | RasterFormatException | CMMException e) {
            // The readers answer broken files with all of these.
            return Optional.empty();
        } finally {
            reader.dispose();
        }
    }

    private static ImageData convert(BufferedImage image) {
        ImageData data =
                new ImageData(image.getWidth(), image.getHeight(), 24, new PaletteData(0xff0000, 0xff00, 0xff));
        for (int y = 0; y < data.height; y++) {
            for (int x = 0; x < data.width; x++) {
                int pixel = image.getRGB(x, y);
                data.setPixel(x, y, pixel & 0xffffff);
                data.setAlpha(x, y, pixel >>> 24);
            }
        }
        return data;
    }
}
