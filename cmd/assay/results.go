package main

import "github.com/spf13/cobra"

func (c *cli) resultCommands() []*cobra.Command { return nil }
