package main

import "github.com/spf13/cobra"

func (c *cli) ablationCommand() *cobra.Command { return &cobra.Command{Use: "ablation", Hidden: true} }
