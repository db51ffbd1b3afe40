package pattern

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dspgen/generator"
	"dspgen/internal/problem"
)

// header is what a template declares in its lines `-- option ...` and `-- inputs: ...`.
type header struct {
	// inputs is 0 where any number will do.
	inputs  int
	options []declaration
}

// declaration is one option of a template.
type declaration struct {
	name     string
	optional bool
	// several is set for a list and for a map. A map has a key too.
	several   bool
	key, item kind
	initial   string
}

// kind is a type of value, with the words in its brackets.
type kind struct {
	name  string
	words []string
}

// inputKey is the default that stands for the first input's key columns.
const inputKey = "the input's key"

var (
	inputsLine   = regexp.MustCompile(`^--\s*inputs:\s*(.*)$`)
	optionStart  = regexp.MustCompile(`^--\s*option\s+\S+:`)
	optionLine   = regexp.MustCompile(`^--\s*option\s+([a-z]\w*):\s*(optional )?(list of |map of (\w+)(?:\((.*?)\))? to )?(\w+)(?:\((.*?)\))?(?:\s*=\s*(.+))?$`)
	numberBounds = regexp.MustCompile(`^(\d{1,9}\.\.\d{0,9})?$`)
)

func parseHeader(name, text string) (header, error) {
	h := header{inputs: 1}
	var problems problem.List
	for i, line := range strings.Split(text, "\n") {
		var err error
		line = strings.TrimSpace(line)
		if match := inputsLine.FindStringSubmatch(line); match != nil {
			err = h.setInputs(match[1])
		} else if optionStart.MatchString(line) {
			err = h.addOption(line)
		}
		problems.Add(problem.At(problem.Place(fmt.Sprintf("%s:%d", name, i+1)), err))
	}
	return h, problems.Err()
}

func (h *header) setInputs(count string) error {
	if h.inputs, _ = strconv.Atoi(count); h.inputs < 1 && count != "any" {
		return problem.New("inputs is %q; write a number from 1, or any", count)
	}
	return nil
}

func (h *header) addOption(line string) error {
	match := optionLine.FindStringSubmatch(line)
	if match == nil {
		return problem.New("this is not an option's declaration; write it like `-- option key: list of column` or `-- option result: name = TOTAL`")
	}
	d := declaration{
		name: match[1], optional: match[2] != "", several: match[3] != "", initial: match[8],
		key: kind{match[4], strings.Fields(match[5])}, item: kind{match[6], strings.Fields(match[7])},
	}
	if h.option(d.name) != nil || slices.Contains([]string{"input", "inputs", "output"}, d.name) {
		return problem.New("the name %s is taken; rename the option", d.name)
	}
	if d.several && d.item.name == "table" || d.key.name == "table" {
		return problem.New("an option names one table; declare one for each")
	}
	var problems problem.List
	if problems.Add(h.checkKind(d.item)); d.key.name != "" {
		problems.Add(h.checkKind(d.key))
	}
	h.options = append(h.options, d)
	return problems.Err()
}

func (h *header) checkKind(k kind) error {
	switch words := strings.Join(k.words, " "); {
	case readers[k.name] == nil:
		return notOneOf(k.name, "a type of option", slices.Sorted(maps.Keys(readers)))
	case k.name == "column":
		for _, word := range k.words {
			if !slices.Contains(columnClasses, word) {
				return notOneOf(word, "a class of column", columnClasses)
			}
		}
	case k.name == "value":
		if of := h.option(words); of == nil || of.item.name != "column" || of.several {
			return problem.New("value needs the option, declared above it, that names its column; write it like value(flag)")
		}
	case k.name == "number":
		if !numberBounds.MatchString(words) {
			return problem.New("%q is not a range; write it like number(1..12) or number(0..)", words)
		}
	case k.name == "choice":
		if words == "" {
			return problem.New("choice needs its words; write it like choice(SUM MAX)")
		}
	case words != "" && (k.name != "name" || words != "any"):
		return problem.New("%s does not take (%s); leave that out", k.name, words)
	}
	return nil
}

func (h *header) option(name string) *declaration {
	if i := slices.IndexFunc(h.options, func(d declaration) bool { return d.name == name }); i >= 0 {
		return &h.options[i]
	}
	return nil
}

// entries gives what the user wrote for the option, or else its default. In a table's default, * is the step's output.
func (d declaration) entries(options map[string]Option, output string) []Entry {
	if option, given := options[d.name]; given || d.initial == "" {
		return option.Entries
	}
	if d.item.name == "table" {
		return []Entry{{Text: strings.ReplaceAll(d.initial, "*", generator.TableOf(output))}}
	}
	return []Entry{{Text: d.initial}}
}

// form shows how the option is written.
func (d declaration) form() string {
	switch {
	case d.key.name != "":
		return "lines `" + d.key.name + ": " + d.item.name + "`"
	case d.item.name == "choice":
		return "one of " + strings.Join(d.item.words, ", ")
	case d.several:
		return "a list of " + d.item.name + "s"
	}
	return "one " + d.item.name
}

func notOneOf(word, what string, known []string) error {
	return problem.New("%q is not %s%s", word, what, cmp.Or(problem.DidYouMean(word, known), "; write one of "+strings.Join(known, ", ")))
}
