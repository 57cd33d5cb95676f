"""Finder: files, folders, the Trash and disks."""

from gateway.tools.action import Tool
from gateway.workers.applescript import application

tool = Tool("apple_finder", "Files, by paths such as ~/Documents/a.txt. Nothing is overwritten.", app="Finder")
FINDER = application("Finder", "com.apple.finder")
