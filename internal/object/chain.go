package object

// Task is one step of a task chain.
type Task struct {
	Application string `json:"applicationId"`
	Activity    string `json:"activity"`
	Object      string `json:"objectId"`
}

var taskKinds = map[Type]Task{
	TransformationFlow: {Application: "TRANSFORMATION_FLOWS", Activity: "EXECUTE"},
	DataFlow:           {Application: "DATA_FLOWS", Activity: "EXECUTE"},
	ReplicationFlow:    {Application: "REPLICATION_FLOWS", Activity: "EXECUTE"},
	TaskChain:          {Application: "TASK_CHAINS", Activity: "RUN_CHAIN"},
	View:               {Application: "VIEWS", Activity: "PERSIST"},
	LocalTable:         {Application: "LOCAL_TABLE", Activity: "DELETE_DATA"},
}

// TaskFor is the task that runs a flow or chain, persists a view, or empties a local table.
func TaskFor(t Type, name string) Task {
	task := taskKinds[t]
	task.Object = name
	return task
}

// Type is the type of the task's object; "" for a kind of task that dspgen does not know.
func (t Task) Type() Type {
	for objectType, kind := range taskKinds {
		if kind.Application == t.Application {
			return objectType
		}
	}
	return ""
}

// Chain is the graph of a task chain.
type Chain struct {
	Nodes []Node
	Links []Link
}

// Node is the start of a chain, a task, or an operator.
type Node struct {
	ID          int
	Type        string // "START" or "TASK" in the chains that we write
	Task        Task
	IgnoreError bool
}

// Link starts the node To once the node From has ended with the status: "ANY", "COMPLETED" or "FAILED".
type Link struct {
	From, To int
	Status   string
}

// Chain reads a task chain.
func (o Object) Chain() Chain {
	var chain Chain
	for _, node := range o.Get("nodes").ForEach {
		task := node.Get("taskIdentifier")
		chain.Nodes = append(chain.Nodes, Node{
			ID:          int(node.Get("id").Int()),
			Type:        node.Get("type").Str,
			Task:        Task{task.Get("applicationId").Str, task.Get("activity").Str, task.Get("objectId").Str},
			IgnoreError: node.Get("ignoreError").Bool(),
		})
	}
	for _, link := range o.Get("links").ForEach {
		chain.Links = append(chain.Links, Link{
			From:   int(link.Get("startNode.nodeId").Int()),
			To:     int(link.Get("endNode.nodeId").Int()),
			Status: link.Get("startNode.statusRequired").Str,
		})
	}
	return chain
}

// Tasks gives the chain's tasks in the order of their nodes.
func (c Chain) Tasks() []Task {
	var tasks []Task
	for _, node := range c.Nodes {
		if node.Type == "TASK" {
			tasks = append(tasks, node.Task)
		}
	}
	return tasks
}
