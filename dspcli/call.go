package dspcli

import (
	"net/url"
	"slices"
	"strings"
)

const inputFile = "input.json"

// option is a flag with its value; a switch has none.
type option struct{ flag, value string }

// call is one command of the CLI.
type call struct {
	// what is the call in a message: "create transformation flow TF_X".
	what    string
	command string
	options []option
	input   []byte
}

// allOptions adds what every call needs, and writes values so that they arrive as they are: the CLI
// splits them at blanks and decodes them. Only with --verbose does it print what the tenant answered,
// and with --no-pretty the answer is one line among its warnings.
func (c call) allOptions(host string) []option {
	all := []option{{"--host", host}}
	for _, each := range c.options {
		all = append(all, option{each.flag, url.PathEscape(each.value)})
	}
	if c.input != nil {
		all = append(all, option{"--file-path", inputFile})
	}
	return append(all, option{flag: "--verbose"}, option{flag: "--no-pretty"})
}

func (c call) arguments(host string) []string {
	arguments := strings.Fields(c.command)
	for _, each := range c.allOptions(host) {
		if arguments = append(arguments, each.flag); each.value != "" {
			arguments = append(arguments, each.value)
		}
	}
	return arguments
}

func (c call) inputs() files {
	if c.input == nil {
		return nil
	}
	return files{inputFile: c.input}
}

// family is equal for calls that may follow each other on one set of loaded commands. The module remembers
// every option, so calls of a family either give the same options, or have no use for each other's.
// Before 2026.6 it also sends the last input again, so there each verb stands alone.
func (c call) family(install Install) string {
	words := strings.Fields(c.command)
	if words[0] != "objects" {
		return c.command
	}
	verb := words[len(words)-1]
	if install.AtLeast(2026, 6) && slices.Contains([]string{"list", "read", "create", "update"}, verb) {
		return "objects"
	}
	return verb
}
