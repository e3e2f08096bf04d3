"""Raw posts to items worth annotating (Zhang et al. 2022, section 2.1)."""
