package dspcli

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"dspgen/internal/object"
	"dspgen/internal/space"
)

const (
	pageSize = 200
	// defaultPageSize is what comes back should the CLI not know --top: it ignores unknown flags.
	defaultPageSize = 25
)

// The CLI puts a name in a URL's path, where these would reach something else. No technical name has them.
var unaddressable = regexp.MustCompile(`[/\\%$'\x00-\x1f]|^[.\s]*$|^-`)

// tenantSpace is a space on the tenant.
type tenantSpace struct {
	client *Client
	name   string
}

// do makes a call in this space.
func (s tenantSpace) do(ctx context.Context, c call) (gjson.Result, error) {
	c.options = append([]option{{"--space", s.name}}, c.options...)
	for _, each := range c.options {
		if each.flag != "--force" && unaddressable.MatchString(each.value) {
			return gjson.Result{}, &space.Error{Kind: space.NotFound, Call: c.what, Reason: fmt.Sprintf("%q is not a technical name", each.value)}
		}
	}
	return s.client.do(ctx, c)
}

func objectCall(verb string, t object.Type, name string) call {
	return call{what: verb + " " + t.Noun() + " " + name, command: "objects " + string(t) + " " + verb, options: []option{{"--technical-name", name}}}
}

func (s tenantSpace) unexpected(c call, answer gjson.Result, wanted string) error {
	got := "nothing"
	if answer.Exists() {
		got = fmt.Sprintf("%.200s", s.client.login.Load().mask(answer.Raw))
	}
	return &space.Error{Call: c.what, Reason: "expected " + wanted + ", but the tenant answered " + got}
}

// row is an object in a list, with the properties that were asked for.
type row struct {
	space.Entry
	DeployedOn json.RawMessage `json:"deployedOn"`
}

func (s tenantSpace) List(ctx context.Context, t object.Type) ([]space.Entry, error) {
	rows, err := s.list(ctx, t, "businessName,status")
	var entries []space.Entry
	for _, each := range rows {
		entries = append(entries, each.Entry)
	}
	return entries, err
}

// DeployTimes is a call apart from List, so that a tenant that does not know the property can still be deployed to.
func (s tenantSpace) DeployTimes(ctx context.Context, t object.Type) (map[string]time.Time, error) {
	rows, err := s.list(ctx, t, "deployedOn")
	if space.Is(err, space.Rejected) {
		return nil, nil
	}
	times := map[string]time.Time{}
	for _, each := range rows {
		if at, known := deployTime(gjson.ParseBytes(each.DeployedOn).Str); known {
			times[each.Name] = at
		}
	}
	return times, err
}

// No published answer shows the format. A time with no zone is passed over, as it could be hours off.
func deployTime(text string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, time.DateTime + " UTC"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

func (s tenantSpace) list(ctx context.Context, t object.Type, properties string) ([]row, error) {
	c := call{what: "list the " + t.Noun() + "s of " + s.name, command: "objects " + string(t) + " list"}
	var rows []row
	seen := map[string]bool{}
	for skip := 0; ; {
		c.options = []option{{"--select", "technicalName," + properties}, {"--top", strconv.Itoa(pageSize)}, {"--skip", strconv.Itoa(skip)}}
		answer, err := s.do(ctx, c)
		if err != nil {
			return nil, err
		}
		var page []row
		if !answer.IsArray() || json.Unmarshal([]byte(answer.Raw), &page) != nil || slices.ContainsFunc(page, func(r row) bool { return r.Name == "" }) {
			return nil, s.unexpected(c, answer, "a list of objects")
		}
		known := len(rows)
		for _, each := range page {
			if !seen[each.Name] { // an object that is made meanwhile shifts the pages
				seen[each.Name], rows = true, append(rows, each)
			}
		}
		if len(page) < pageSize && len(page) != defaultPageSize {
			return rows, nil
		}
		if skip += len(page); len(rows) == known {
			return nil, s.unexpected(c, answer, "the next page")
		}
	}
}

func (s tenantSpace) Read(ctx context.Context, t object.Type, name string) (object.Object, error) {
	c := objectCall("read", t, name)
	answer, err := s.do(ctx, c)
	if err != nil {
		return object.Object{}, err
	}
	objects, _ := object.Parse([]byte(answer.Raw))
	for _, o := range objects {
		if o.Name == name && o.Type.RootKey() == t.RootKey() {
			o.Type = t
			return o, nil
		}
	}
	return object.Object{}, s.unexpected(c, answer, "its definition")
}

func (s tenantSpace) Create(ctx context.Context, o object.Object) error {
	c := objectCall("create", o.Type, o.Name)
	c.options = nil // the name is in the file
	return s.write(ctx, c, o)
}

func (s tenantSpace) Update(ctx context.Context, o object.Object) error {
	return s.write(ctx, objectCall("update", o.Type, o.Name), o)
}

func (s tenantSpace) write(ctx context.Context, c call, o object.Object) error {
	c.input = o.JSON
	_, err := s.do(ctx, c)
	return err
}

func (s tenantSpace) Delete(ctx context.Context, t object.Type, name string) error {
	c := objectCall("delete", t, name)
	c.options = append(c.options, option{flag: "--force"})
	_, err := s.do(ctx, c)
	return err
}
