package cqn

import "testing"

func TestFitInto(t *testing.T) {
	plain := func(name string) Type { return Type{Name: "cds." + name} }
	text := func(length int) Type { return Type{Name: "cds.String", Length: length} }
	decimal := func(precision, scale int) Type { return Type{Name: "cds.Decimal", Precision: precision, Scale: scale} }
	for _, c := range []struct {
		from, to Type
		want     Fit
	}{
		{text(4), text(10), Fits},
		{text(10), text(4), Cuts},
		{text(0), text(5000), Fits},
		{text(0), text(100), Cuts},
		{text(5000), plain("LargeString"), Fits},
		{plain("LargeString"), text(5000), Cuts},
		{plain("UUID"), text(36), Fits},
		{plain("UUID"), text(32), Cuts},
		{decimal(15, 2), decimal(9, 1), Cuts},
		{decimal(15, 2), decimal(15, 3), Cuts},
		{decimal(15, 2), decimal(38, 1), Cuts},
		{decimal(15, 2), decimal(16, 3), Fits},
		{decimal(15, 2), plain("DecimalFloat"), Fits},
		{decimal(38, 2), plain("DecimalFloat"), Cuts},
		{plain("DecimalFloat"), decimal(38, 10), Cuts},
		{plain("DecimalFloat"), plain("Decimal"), Fits},
		{decimal(15, 2), plain("Double"), Fits},
		{decimal(23, 2), plain("Double"), Cuts},
		{plain("Double"), decimal(38, 10), Cuts},
		{plain("Double"), plain("DecimalFloat"), Fits},
		{plain("Double"), plain("hana.REAL"), Cuts},
		{plain("hana.REAL"), plain("Double"), Fits},
		{plain("Integer"), plain("Integer64"), Fits},
		{plain("Integer64"), plain("Integer"), Cuts},
		{plain("Integer64"), plain("Double"), Cuts},
		{plain("Integer"), decimal(12, 2), Fits},
		{plain("Integer"), decimal(11, 2), Cuts},
		{decimal(9, 0), plain("Integer"), Fits},
		{decimal(10, 0), plain("Integer"), Cuts},
		{decimal(5, 1), plain("Integer"), Cuts},
		{decimal(2, 0), plain("hana.TINYINT"), Cuts},
		{plain("Integer"), text(11), Fits},
		{plain("Integer"), text(10), Cuts},
		{decimal(15, 2), text(17), Fits},
		{decimal(15, 2), text(16), Cuts},
		{plain("Date"), text(10), Fits},
		{plain("Date"), text(8), Cuts},
		{text(8), plain("Date"), Converts},
		{text(4), plain("Integer"), Converts},
		{plain("Date"), plain("Timestamp"), Fits},
		{plain("Timestamp"), plain("Date"), Cuts},
		{plain("Timestamp"), plain("DateTime"), Cuts},
		{plain("DateTime"), plain("Timestamp"), Fits},
		{plain("Date"), plain("Integer"), Clashes},
		{decimal(8, 0), plain("Date"), Clashes},
		{plain("Integer"), plain("Boolean"), Converts},
		{Type{Name: "cds.Binary", Length: 16}, Type{Name: "cds.Binary", Length: 8}, Cuts},
		{Type{Name: "cds.Binary", Length: 16}, plain("LargeBinary"), Fits},
		{Type{}, text(1), Fits},
	} {
		if got := c.from.FitInto(c.to); got != c.want {
			t.Errorf("%s into %s: got %d, want %d", c.from, c.to, got, c.want)
		}
	}
}
