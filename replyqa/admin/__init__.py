"""The admin site: the pages for reviewers and for whoever sets ReplyQA up."""
