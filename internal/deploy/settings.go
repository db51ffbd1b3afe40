package deploy

import (
	"github.com/tidwall/gjson"

	"dspgen/internal/jsontext"
	"dspgen/internal/object"
)

// keepSettings carries what we do not write, such as retries and e-mail, from a deployed chain to the one that replaces it.
// A task's settings follow the task, as its node may get another id.
func keepSettings(wanted, found object.Object) object.Object {
	identity := func(node gjson.Result) [4]string {
		task := node.Get("taskIdentifier")
		return [4]string{node.Get("type").Str, task.Get("applicationId").Str, task.Get("activity").Str, task.Get("objectId").Str}
	}
	deployed := map[[4]string]gjson.Result{}
	for _, node := range found.Get("nodes").ForEach {
		deployed[identity(node)] = node
	}
	var body jsontext.Object
	for key, value := range gjson.ParseBytes(overlay(wanted.Body(), found.Body())).ForEach {
		member := jsontext.Raw(value.Raw)
		if key.Str == "nodes" {
			member = jsontext.Array(value.Array(), func(node gjson.Result) jsontext.Raw { return overlay(node, deployed[identity(node)]) })
		}
		body.Add(key.Str, member)
	}
	wanted.JSON = jsontext.Of(wanted.Type.RootKey(), jsontext.Of(wanted.Name, body.Raw()).Raw()).Raw()
	return wanted
}

// overlay is ours, with the members that only theirs has.
func overlay(ours, theirs gjson.Result) jsontext.Raw {
	if !ours.IsObject() || !theirs.IsObject() {
		return jsontext.Raw(ours.Raw)
	}
	rest := theirs.Map()
	var merged jsontext.Object
	for key, value := range ours.ForEach {
		merged.Add(key.Str, overlay(value, rest[key.Str]))
		delete(rest, key.Str)
	}
	for key, value := range theirs.ForEach {
		// Ignoring an error hides a failed load, so it is never kept unasked.
		if _, only := rest[key.Str]; only && key.Str != "_meta" && key.Str != "ignoreError" {
			merged.Add(key.Str, jsontext.Raw(value.Raw))
		}
	}
	return merged.Raw()
}
