"""Where do two partitions, or two tables, differ?"""
