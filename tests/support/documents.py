"""Documents made in memory."""

import io

from pypdf import PdfWriter


def pdf(*pages, scans=()):
    """A PDF with these lines on its pages. A line may come with its type size."""
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def names(**entries):
        return DictionaryObject(
            {
                NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
                for key, value in entries.items()
            }
        )

    writer = PdfWriter()
    for lines in pages:
        page = writer.add_blank_page(600, 800)
        font = names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
        page[NameObject("/Resources")] = names(Font=names(F=font))
        stream = ContentStream(None, writer)
        sized = (line if isinstance(line, tuple) else (line, 11) for line in lines)
        shown = " ".join(f"/F {size} Tf ({line}) Tj T*" for line, size in sized)
        picture = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q" * (lines in scans)
        stream.set_data(f"{picture} BT 14 TL 50 750 Td {shown} ET".encode())
        page.replace_contents(stream)
    return saved(writer.write)


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()
