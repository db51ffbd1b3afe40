// Package terminal owns stdout and stderr: colour, width, and keeping control characters from the screen.
package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"golang.org/x/term"
)

// Colour is how a line or cell stands out on a terminal. Piped output has none.
type Colour string

// The colours, as ANSI parameters.
const (
	Plain  Colour = ""
	Bold   Colour = "1"
	Faint  Colour = "2"
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
	Cyan   Colour = "36"
)

// Streams are the two outputs: results go to Out, logs and progress to Err.
type Streams struct{ Out, Err *Stream }

// Stream is one output. All that is written to it is cleaned of control characters first.
type Stream struct {
	writer io.Writer
	// Width is the terminal's width, and 0 for a pipe or file, whose lines are never wrapped.
	Width    int
	coloured bool
}

// System gives the process's own streams.
func System() Streams { return Streams{Out: systemStream(os.Stdout), Err: systemStream(os.Stderr)} }

// Piped gives streams that write plain text.
func Piped(out, err io.Writer) Streams {
	return Streams{Out: &Stream{writer: out}, Err: &Stream{writer: err}}
}

func systemStream(file *os.File) *Stream {
	stream := &Stream{writer: file}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil {
		output := termenv.NewOutput(file)
		_, err := termenv.EnableVirtualTerminalProcessing(output)
		stream.Width, stream.coloured = width, err == nil && output.EnvColorProfile() != termenv.Ascii
	}
	return stream
}

// Clean spells out the characters that could move the cursor, recolour or reorder text. Line breaks and tabs stay.
func Clean(text string) string {
	return escapeControls(strings.ReplaceAll(text, "\r\n", "\n"))
}

func escapeControls(text string) string {
	unsafe := func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t' || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var clean strings.Builder
	for _, r := range text {
		if unsafe(r) {
			fmt.Fprintf(&clean, `\u%04x`, r)
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

func (s *Stream) Write(text []byte) (int, error) {
	_, err := io.WriteString(s.writer, Clean(string(text)))
	return len(text), err
}

// Printf writes text as it is formatted.
func (s *Stream) Printf(format string, args ...any) { _, _ = fmt.Fprintf(s, format, args...) }

// Line writes one line in a colour, unwrapped.
func (s *Stream) Line(colour Colour, format string, args ...any) {
	s.raw(s.paint(colour, Clean(fmt.Sprintf(format, args...))) + "\n")
}

// Paragraph writes a coloured lead such as "note: ", then text that is wrapped and indented to stand clear of it.
func (s *Stream) Paragraph(colour Colour, lead, text string) {
	lead = Clean(lead)
	s.raw(s.paint(colour, lead) + s.hanging(Clean(text), ansi.StringWidth(lead)) + "\n")
}

// JSON writes a report for programs to read.
func (s *Stream) JSON(report any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		return err
	}
	_, err := s.Write(text.Bytes()) // what Clean spells out is a JSON escape too
	return err
}

// Data writes values that another program will read back, such as CSV. Only a terminal gets them cleaned.
func (s *Stream) Data(text []byte) (err error) {
	if s.Width > 0 {
		_, err = s.Write(text)
	} else {
		_, err = s.writer.Write(text)
	}
	return err
}

// Status rewrites a terminal's last line, for progress; "" clears it. A pipe gets nothing.
func (s *Stream) Status(text string) {
	if s.coloured {
		s.raw("\r" + ansi.EraseEntireLine + ansi.Truncate(oneLine(text), s.Width-1, "…"))
	}
}

func (s *Stream) raw(text string) { _, _ = io.WriteString(s.writer, text) }

func (s *Stream) paint(colour Colour, text string) string {
	if !s.coloured || colour == Plain {
		return text
	}
	return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
}

// hanging wraps text that starts at a column. It breaks at blanks alone, so flags and names can be copied whole.
func (s *Stream) hanging(text string, column int) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		for s.Width > column && ansi.StringWidth(line) > s.Width-column {
			fits := len(ansi.Truncate(line, s.Width-column+1, ""))
			blank := strings.LastIndex(line[:fits], " ")
			if blank <= 0 {
				if blank = strings.Index(line[fits:], " ") + fits; blank < fits {
					break
				}
			}
			lines, line = append(lines, line[:blank]), line[blank+1:]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", column))
}

func oneLine(text string) string {
	return Clean(strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ").Replace(text))
}
