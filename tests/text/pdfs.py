from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

SCAN = "an image, which may stand among a page's lines"


def write_pdf(path, *pages):
    """Each line is its height on the page, its size, its words and perhaps its font."""
    with rc_context({"pdf.fonttype": 42}), PdfPages(path) as pdf:
        for lines in pages:
            figure = Figure((8.3, 11.7))
            if SCAN in lines:
                figure.add_axes((0.1, 0.2, 0.1, 0.1), xticks=[], yticks=[]).imshow([[0, 1]])
            for height, size, words, *font in (line for line in lines if line != SCAN):
                figure.text(0.1, height, words, size=size, family=font or None)
            pdf.savefig(figure)
    return path
